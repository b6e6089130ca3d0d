-- What members search, filter and sum. A turn pays only for one row in unfolded. Scope.fold moves
-- those rows, in batches, into digests, usage and conversation_counts.

ALTER TABLE workspaces ADD retention_days integer;

CREATE INDEX conversations_by_agent ON conversations (workspace_id, agent_id, updated_at, id) WHERE turn_count > 0;
CREATE INDEX conversations_by_tenant ON conversations (workspace_id, tenant, updated_at, id) WHERE turn_count > 0 AND tenant <> '';

CREATE TABLE unfolded (
    workspace_id    uuid NOT NULL,
    conversation_id uuid NOT NULL,
    number          integer NOT NULL,
    ended_at        timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (workspace_id, conversation_id, number)
);

-- Postgres cannot read fields of json that holds the escape for NUL, so this reads the text.
CREATE FUNCTION ended_in_error(ending json) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN coalesce(ending::text LIKE '{"reason":"error"%', false);

-- One row for each conversation. A search reads terms from many rows, so they stay in line and uncompressed.
CREATE TABLE digests (
    workspace_id    uuid NOT NULL,
    conversation_id uuid NOT NULL,
    updated_at      timestamptz NOT NULL, -- the conversation's, when it was last folded
    failed          boolean NOT NULL DEFAULT false,
    unpriced        boolean NOT NULL DEFAULT false,
    rated_up        boolean NOT NULL DEFAULT false,
    rated_down      boolean NOT NULL DEFAULT false,
    terms           tsvector NOT NULL DEFAULT '',
    PRIMARY KEY (workspace_id, conversation_id),
    FOREIGN KEY (workspace_id, conversation_id) REFERENCES conversations ON DELETE CASCADE
) WITH (toast_tuple_target = 8160);
CREATE INDEX digests_by_time ON digests (workspace_id, updated_at, conversation_id);
CREATE INDEX digests_failed ON digests (workspace_id, updated_at, conversation_id) WHERE failed;
CREATE INDEX digests_rated_up ON digests (workspace_id, updated_at, conversation_id) WHERE rated_up;
CREATE INDEX digests_rated_down ON digests (workspace_id, updated_at, conversation_id) WHERE rated_down;
CREATE INDEX digests_by_term ON digests USING gin (terms) WITH (gin_pending_list_limit = 2048);

-- Each turn is counted twice: in a row for its tenant, and in one for all tenants. It names no user
-- or conversation, and outlives both and the agent.
CREATE TABLE usage (
    workspace_id       uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    all_tenants        boolean NOT NULL,
    day                date NOT NULL,
    tenant             text COLLATE "C" NOT NULL,
    agent_id           uuid NOT NULL,
    model              text COLLATE "C" NOT NULL,
    turns              integer NOT NULL,
    failed_turns       integer NOT NULL,
    unpriced_turns     integer NOT NULL,
    input_tokens       bigint NOT NULL,
    output_tokens      bigint NOT NULL,
    cache_read_tokens  bigint NOT NULL,
    cache_write_tokens bigint NOT NULL,
    cost               bigint NOT NULL,
    PRIMARY KEY (workspace_id, all_tenants, day, tenant, agent_id, model)
);

-- An agent's conversations whose first turn has been folded.
CREATE TABLE conversation_counts (
    workspace_id uuid NOT NULL,
    agent_id     uuid NOT NULL,
    folded       bigint NOT NULL,
    PRIMARY KEY (workspace_id, agent_id),
    FOREIGN KEY (workspace_id, agent_id) REFERENCES agents ON DELETE CASCADE
);
