-- Text that people type is kept in json columns, which hold any character. jsonb and text refuse NUL.

CREATE TABLE instance (
    single    boolean PRIMARY KEY DEFAULT true CHECK (single),
    key_check bytea NOT NULL -- a value sealed with FRANKIE_SECRET_KEY
);

CREATE TABLE replicas (
    id         uuid PRIMARY KEY,
    lease_ends timestamptz NOT NULL
);

CREATE TABLE workspaces (
    id              uuid PRIMARY KEY,
    version         bigint NOT NULL, -- raised by any change to it or its agents, sources or providers
    publishable_key text NOT NULL,
    settings        json NOT NULL,
    secrets         bytea NOT NULL
);

CREATE TABLE agents (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    id           uuid NOT NULL,
    slug         text NOT NULL,
    settings     json NOT NULL,
    PRIMARY KEY (workspace_id, id),
    UNIQUE (workspace_id, slug)
);

CREATE TABLE sources (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    id           uuid NOT NULL,
    name         text NOT NULL,
    version      bigint NOT NULL, -- raised to drop every replica's copy
    origin       text NOT NULL,   -- the API's pinned origin, or '' before the first good load
    settings     json NOT NULL,
    secrets      bytea NOT NULL,
    document     bytea,
    PRIMARY KEY (workspace_id, id),
    UNIQUE (workspace_id, name)
);

CREATE TABLE providers (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    id           text NOT NULL,
    settings     json NOT NULL,
    secrets      bytea NOT NULL,
    PRIMARY KEY (workspace_id, id)
);

CREATE TABLE conversations (
    workspace_id uuid NOT NULL,
    id           uuid NOT NULL,
    agent_id     uuid NOT NULL,
    user_id      text COLLATE "C" NOT NULL,
    tenant       text COLLATE "C" NOT NULL,
    anonymous    boolean NOT NULL,
    channel      text NOT NULL,
    removed      boolean NOT NULL DEFAULT false, -- from its user's history
    title        text NOT NULL DEFAULT '',
    turn_count   integer NOT NULL DEFAULT 0,
    updated_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (workspace_id, id),
    FOREIGN KEY (workspace_id, agent_id) REFERENCES agents ON DELETE CASCADE
);
CREATE INDEX conversations_by_time ON conversations (workspace_id, updated_at, id) WHERE turn_count > 0;
CREATE INDEX conversations_by_user ON conversations (workspace_id, user_id, updated_at, id) WHERE turn_count > 0;

-- What the newest handshake left for a conversation. Its session tokens work while the epoch is theirs.
CREATE TABLE sessions (
    workspace_id     uuid NOT NULL,
    conversation_id  uuid NOT NULL,
    epoch            integer NOT NULL,
    profile          json NOT NULL,
    page             text NOT NULL,
    user_token       bytea,
    token_expires_at timestamptz,
    renewed_at       timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (workspace_id, conversation_id),
    FOREIGN KEY (workspace_id, conversation_id) REFERENCES conversations ON DELETE CASCADE
);
CREATE INDEX sessions_by_token_expiry ON sessions (token_expires_at) WHERE user_token IS NOT NULL;
CREATE INDEX sessions_by_age ON sessions (renewed_at);

CREATE TABLE turns (
    workspace_id    uuid NOT NULL,
    conversation_id uuid NOT NULL,
    number          integer NOT NULL,
    id              uuid NOT NULL,
    client_id       text COLLATE "C", -- the id that the message was sent with
    owner           uuid,             -- the replica that runs or ran it; NULL while it is paused
    claim           uuid,             -- names the resumption that set the owner
    epoch           integer NOT NULL DEFAULT 0, -- raised by each resumption and takeover
    takeovers       integer NOT NULL DEFAULT 0,
    claimed_at      timestamptz NOT NULL DEFAULT now(),
    paused_until    timestamptz,
    stopping        boolean NOT NULL DEFAULT false,
    client_actions  text, -- as the page declared them, until the turn ends
    message_count   integer NOT NULL DEFAULT 1,
    -- The bytes of the conversation's messages, whole and in brief: before this turn, and in it.
    size_before     bigint NOT NULL,
    brief_before    bigint NOT NULL,
    size            bigint NOT NULL,
    brief_size      bigint NOT NULL,
    -- Billionths of a dollar, both counted in spend: the steps so far, and what is held for the next.
    cost            bigint NOT NULL DEFAULT 0,
    held            bigint NOT NULL,
    held_on         date,
    held_under      bigint[], -- the accounts' budgets then: it is held only in those that had one
    ending          json, -- NULL while the turn is open
    ended_at        timestamptz,
    rating          text, -- up or down. A CHECK would be parsed again at each of a turn's commits
    comment         json,
    PRIMARY KEY (workspace_id, conversation_id, number)
);
CREATE UNIQUE INDEX turns_by_client_id ON turns (workspace_id, conversation_id, client_id) WHERE client_id IS NOT NULL;
CREATE INDEX turns_running ON turns (owner) WHERE ending IS NULL AND owner IS NOT NULL;
CREATE INDEX turns_stopping ON turns (owner) WHERE ending IS NULL AND stopping;
CREATE INDEX turns_paused ON turns (paused_until) WHERE paused_until IS NOT NULL;

CREATE TABLE messages (
    workspace_id    uuid NOT NULL,
    conversation_id uuid NOT NULL,
    turn            integer NOT NULL,
    position        integer NOT NULL,
    format          smallint NOT NULL,
    body            json NOT NULL,
    brief           json, -- stands in for a long result once its turn is old
    PRIMARY KEY (workspace_id, conversation_id, turn, position)
);

-- Turns and messages have no foreign keys, since each is added under a lock on its parent and a key would
-- check that again. The turns go first: that waits for a commit, whose messages the next statement then sees.
CREATE FUNCTION erase_transcript() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM turns WHERE workspace_id = OLD.workspace_id AND conversation_id = OLD.id;
    DELETE FROM messages WHERE workspace_id = OLD.workspace_id AND conversation_id = OLD.id;
    RETURN NULL;
END $$;
CREATE TRIGGER conversation_erased AFTER DELETE ON conversations FOR EACH ROW EXECUTE FUNCTION erase_transcript();

-- Unlogged: a crash of Postgres forgives at most a minute of requests.
CREATE UNLOGGED TABLE rates (
    workspace_id uuid NOT NULL,
    key          text COLLATE "C" NOT NULL,
    window_ends  timestamptz NOT NULL,
    hits         integer NOT NULL,
    PRIMARY KEY (workspace_id, key)
);

-- A day's spend is split over shards, so that concurrent commits do not queue on one row.
CREATE TABLE spend (
    workspace_id uuid NOT NULL,
    day          date NOT NULL,
    account      text COLLATE "C" NOT NULL,
    shard        smallint NOT NULL,
    amount       bigint NOT NULL,
    PRIMARY KEY (workspace_id, day, account, shard)
);

-- What replicas tell each other. Losing any of it only delays what a later commit brings anyway.

-- The conversations that each replica has watchers for and is not running.
CREATE UNLOGGED TABLE watchers (
    replica       uuid PRIMARY KEY,
    workspaces    uuid[] NOT NULL,
    conversations uuid[] NOT NULL
);

-- Pieces of running turns, for those watchers.
CREATE UNLOGGED TABLE previews (
    workspace_id    uuid NOT NULL,
    conversation_id uuid NOT NULL,
    id              bigint GENERATED ALWAYS AS IDENTITY,
    turn            integer NOT NULL,
    body            json NOT NULL,
    PRIMARY KEY (workspace_id, conversation_id, id)
);

-- Conversations whose user token was replaced while a replica was running their turn.
CREATE UNLOGGED TABLE renewals (
    replica         uuid NOT NULL,
    workspace_id    uuid NOT NULL,
    conversation_id uuid NOT NULL
);
