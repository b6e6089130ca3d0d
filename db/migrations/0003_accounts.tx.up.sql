-- Tokens are stored as their SHA-256, so a copy of the database signs nobody in.

CREATE TABLE accounts (
    id             uuid PRIMARY KEY,
    email          text COLLATE "C" NOT NULL UNIQUE,
    name           text NOT NULL,
    password_hash  bytea NOT NULL,
    instance_admin boolean NOT NULL,
    vouched        boolean NOT NULL, -- an admin of the instance, or its operator, chose who holds it
    created_at     timestamptz NOT NULL DEFAULT now()
);

-- A browser's cookie, a one-time sign-in link, or the first-start link, which has no account.
CREATE TABLE passes (
    token_hash bytea PRIMARY KEY,
    kind       text NOT NULL CHECK (kind IN ('cookie', 'link', 'setup')),
    account_id uuid REFERENCES accounts ON DELETE CASCADE,
    expires_at timestamptz NOT NULL
);
CREATE INDEX passes_by_account ON passes (account_id);

CREATE TABLE members (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    account_id   uuid NOT NULL REFERENCES accounts ON DELETE CASCADE,
    role         text NOT NULL,
    by_owner     boolean NOT NULL DEFAULT false, -- an owner invited them
    created_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (workspace_id, account_id)
);
CREATE INDEX members_by_account ON members (account_id);

-- In the next two tables, maker is the account whose rights were lent, directly or through maker_token.

CREATE TABLE api_tokens (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    id           uuid NOT NULL,
    token_hash   bytea NOT NULL UNIQUE,
    role         text NOT NULL,
    maker        uuid REFERENCES accounts ON DELETE CASCADE,
    maker_token  uuid,
    name         text NOT NULL,
    hint         text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    last_used_at timestamptz,
    PRIMARY KEY (workspace_id, id),
    FOREIGN KEY (workspace_id, maker_token) REFERENCES api_tokens ON DELETE CASCADE
);

CREATE TABLE invitations (
    workspace_id      uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    id                uuid NOT NULL,
    token_hash        bytea NOT NULL UNIQUE,
    role              text NOT NULL,
    maker             uuid REFERENCES accounts ON DELETE CASCADE,
    maker_token       uuid,
    by_owner          boolean NOT NULL,
    by_instance_admin boolean NOT NULL,
    email             text COLLATE "C" NOT NULL,
    expires_at        timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, id),
    UNIQUE (workspace_id, email),
    FOREIGN KEY (workspace_id, maker_token) REFERENCES api_tokens ON DELETE CASCADE
);

CREATE TABLE audit (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    id           uuid NOT NULL, -- sorts by time
    entry        json NOT NULL,
    PRIMARY KEY (workspace_id, id)
);

CREATE UNLOGGED TABLE refusals (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    code         text NOT NULL,
    origin       text NOT NULL,
    message      text NOT NULL,
    count        integer NOT NULL,
    last_at      timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, code, origin)
);
