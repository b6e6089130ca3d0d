// Runs graphql-http's audits against FRANKIE_URL and prints each result as JSON.
import { auditServer } from "graphql-http";

const results = await auditServer({
  url: `${process.env.FRANKIE_URL}/graphql`,
  fetchFn: (url, init) =>
    fetch(url, { ...init, headers: { ...init?.headers, authorization: `Bearer ${process.env.FRANKIE_TOKEN}` } }),
});
console.log(JSON.stringify(results.map(({ name, status, reason }) => ({ name, status, reason }))));
