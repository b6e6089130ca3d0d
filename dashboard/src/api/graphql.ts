import { initGraphQLTada } from "gql.tada";
import type { introspection } from "./schema.generated.d.ts";

export const graphql = initGraphQLTada<{
  introspection: introspection;
  scalars: { ID: string; Time: string; Date: string; JSON: unknown };
  disableMasking: true;
}>();

export type { ResultOf, VariablesOf } from "gql.tada";
