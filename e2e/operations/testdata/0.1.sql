SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.add_spend(p_workspace uuid, p_day date, p_accounts text[], p_budgets bigint[], p_shards integer[], p_cost bigint, p_held bigint, p_held_under bigint[], p_hold bigint) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    change bigint;
    place integer;
BEGIN
    FOR i IN 1 .. cardinality(p_accounts) LOOP
        change := p_cost - CASE WHEN p_held_under[i] >= 0 THEN p_held ELSE 0 END + CASE WHEN p_budgets[i] >= 0 THEN p_hold ELSE 0 END;
        CONTINUE WHEN change = 0;
        place := pg_backend_pid() % p_shards[i];
        -- The row is nearly always there, and an update costs less than an insert that conflicts.
        UPDATE spend SET amount = amount + change WHERE workspace_id = p_workspace AND day = p_day AND account = p_accounts[i] AND shard = place;
        CONTINUE WHEN FOUND;
        INSERT INTO spend AS s VALUES (p_workspace, p_day, p_accounts[i], place, change)
        ON CONFLICT (workspace_id, day, account, shard) DO UPDATE SET amount = s.amount + excluded.amount;
    END LOOP;
    RETURN p_hold;
END $$;
CREATE FUNCTION public.begin_turn(p_workspace uuid, p_conversation uuid, p_session integer, p_version bigint, p_turn uuid, p_client_id text, p_owner uuid, p_needs_token boolean, p_title text, p_format integer, p_text json, p_page text, p_calls json, p_client_actions text, p_room bigint, p_rate_key text, p_rate_limit integer, p_accounts text[], p_budgets bigint[], p_shards integer[], p_hold bigint, p_hold_per_byte bigint, OUT status text, OUT detail integer, OUT kept_token bytea, OUT kept_until timestamp with time zone, OUT transcript json) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    today date := now() AT TIME ZONE 'UTC';
    conversation record;
    session record;
    newest record;
    history bigint;
    hold bigint;
    message json;
BEGIN
    -- The lock comes first, so that the reads see a sign-out that it waited for.
    SELECT turn_count, removed INTO conversation FROM conversations WHERE workspace_id = p_workspace AND id = p_conversation FOR NO KEY UPDATE;
    SELECT profile, page, user_token, token_expires_at, (SELECT version FROM workspaces WHERE id = p_workspace) INTO session
    FROM sessions WHERE workspace_id = p_workspace AND conversation_id = p_conversation AND epoch = p_session;
    IF NOT FOUND THEN
        status := 'no_session'; RETURN;
    ELSIF conversation.removed THEN
        status := 'removed'; RETURN;
    END IF;
    SELECT id, owner, ending, size_before, size, brief_before + brief_size AS brief_after INTO newest FROM turns
    WHERE workspace_id = p_workspace AND conversation_id = p_conversation AND number = conversation.turn_count;
    IF newest.id = p_turn THEN
        detail := conversation.turn_count;
        history := newest.size_before;
    ELSE
        IF p_client_id <> '' THEN
            SELECT number INTO detail FROM turns
            WHERE workspace_id = p_workspace AND conversation_id = p_conversation AND client_id = p_client_id;
            IF FOUND THEN
                status := 'repeated'; RETURN;
            END IF;
        END IF;
        IF session.version <> p_version THEN
            status := 'stale'; RETURN;
        ELSIF newest.ending IS NULL AND newest.owner IS NOT NULL THEN
            status := 'running'; RETURN;
        ELSIF p_needs_token AND (session.user_token IS NULL OR session.token_expires_at <= now()) THEN
            status := 'token_expired'; RETURN;
        END IF;
        history := coalesce(newest.size_before + newest.size, 0);
        hold := p_hold + p_hold_per_byte * least(history, p_room);
        IF hold IS NOT NULL THEN
            detail := exhausted_account(p_workspace, today, p_accounts, p_budgets, 0, 0, NULL, hold);
            IF detail > 0 THEN
                status := 'over_budget'; RETURN;
            END IF;
        END IF;
        detail := count_hit(p_workspace, p_rate_key, p_rate_limit);
        IF detail > 0 THEN
            status := 'rate_limited'; RETURN;
        ELSIF newest.ending IS NULL AND newest.id IS NOT NULL THEN
            -- Only a message that would be taken ends a pause. It is counted when it comes again.
            UPDATE rates SET hits = hits - 1 WHERE workspace_id = p_workspace AND key = p_rate_key;
            status := 'paused'; detail := conversation.turn_count; RETURN;
        END IF;
        detail := conversation.turn_count + 1;
        message := json_build_object('role', 'user', 'text', p_text, 'sentAt', now(), 'calls', p_calls,
            'page', coalesce(nullif(p_page, ''), session.page), 'profile', session.profile);
        hold := add_spend(p_workspace, today, p_accounts, p_budgets, p_shards, 0, 0, NULL, coalesce(hold, 0));
        UPDATE conversations SET turn_count = detail, updated_at = now(), title = CASE WHEN detail = 1 THEN p_title ELSE title END
        WHERE workspace_id = p_workspace AND id = p_conversation;
        INSERT INTO turns (workspace_id, conversation_id, number, id, client_id, owner, client_actions,
            size_before, brief_before, size, brief_size, held, held_on, held_under)
        VALUES (p_workspace, p_conversation, detail, p_turn, nullif(p_client_id, ''), p_owner, nullif(p_client_actions, ''),
            history, coalesce(newest.brief_after, 0), octet_length(message::text), octet_length(message::text), hold, today, p_budgets);
        INSERT INTO messages VALUES (p_workspace, p_conversation, detail, 0, p_format, message);
    END IF;
    status := 'started';
    kept_token := session.user_token;
    kept_until := session.token_expires_at;
    transcript := read_transcript(p_workspace, p_conversation, detail, history, p_room);
END $$;
CREATE FUNCTION public.commit_turn(p_workspace uuid, p_conversation uuid, p_number integer, p_epoch integer, p_version bigint, p_format integer, p_first integer, p_messages json[], p_briefs json[], p_size bigint, p_brief_size bigint, p_ending json, p_pause interval, p_accounts text[], p_budgets bigint[], p_shards integer[], p_cost bigint, p_hold bigint) RETURNS text
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    today date := now() AT TIME ZONE 'UTC';
    total integer := p_first + cardinality(p_messages);
    stored record;
    status text := 'stored';
BEGIN
    -- A hold from before midnight is not given back to the day after.
    SELECT message_count, p_cost - cost AS added, CASE WHEN held_on = today THEN held ELSE 0 END AS held, held_under, stopping, ending
    INTO stored FROM turns WHERE workspace_id = p_workspace AND conversation_id = p_conversation AND number = p_number AND epoch = p_epoch
    FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN 'lost';
    ELSIF stored.ending IS NOT NULL THEN
        RETURN CASE WHEN p_ending IS NULL THEN 'lost' ELSE 'stored' END;
    ELSIF stored.message_count = p_first THEN
        IF stored.stopping AND p_ending IS NULL THEN
            RETURN 'stopping';
        ELSIF p_version IS NOT NULL THEN
            IF p_version <> (SELECT version FROM workspaces WHERE id = p_workspace) THEN
                RETURN 'stale';
            END IF;
        END IF;
        INSERT INTO messages SELECT p_workspace, p_conversation, p_number, generate_series(p_first, total - 1), p_format, unnest(p_messages), unnest(p_briefs);
    ELSIF stored.message_count = total THEN
        p_size := 0; p_brief_size := 0;
    ELSE
        RETURN 'lost';
    END IF;
    IF p_ending IS NOT NULL THEN
        INSERT INTO unfolded VALUES (p_workspace, p_conversation, p_number);
    ELSIF p_hold IS NOT NULL AND exhausted_account(p_workspace, today, p_accounts, p_budgets, stored.added, stored.held, stored.held_under, p_hold) > 0 THEN
        status := 'over_budget'; p_hold := NULL;
    END IF;
    p_hold := add_spend(p_workspace, today, p_accounts, p_budgets, p_shards, stored.added, stored.held, stored.held_under, coalesce(p_hold, 0));
    UPDATE turns SET message_count = total, cost = p_cost, held = p_hold, held_on = today, held_under = CASE WHEN p_hold > 0 THEN p_budgets END,
        size = size + p_size, brief_size = brief_size + p_brief_size,
        owner = CASE WHEN p_pause IS NULL THEN owner END, paused_until = now() + p_pause,
        ending = p_ending, ended_at = CASE WHEN p_ending IS NOT NULL THEN now() END,
        client_actions = CASE WHEN p_ending IS NULL THEN client_actions END
    WHERE workspace_id = p_workspace AND conversation_id = p_conversation AND number = p_number;
    RETURN status;
END $$;
CREATE FUNCTION public.count_hit(p_workspace uuid, p_key text, p_limit integer) RETURNS integer
    LANGUAGE plpgsql
    AS $$
DECLARE
    counted integer;
    ends timestamptz;
BEGIN
    INSERT INTO rates AS r VALUES (p_workspace, p_key, now() + interval '1 minute', 1)
    ON CONFLICT (workspace_id, key) DO UPDATE SET
        hits        = CASE WHEN r.window_ends > now() THEN r.hits + 1 ELSE 1 END,
        window_ends = CASE WHEN r.window_ends > now() THEN r.window_ends ELSE excluded.window_ends END
    RETURNING hits, window_ends INTO counted, ends;
    IF counted > p_limit THEN
        RETURN least(60, ceil(extract(epoch FROM ends - now())));
    END IF;
    RETURN 0;
END $$;
CREATE FUNCTION public.ended_in_error(ending json) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    RETURN COALESCE(((ending)::text ~~ '{"reason":"error"%'::text), false);
CREATE FUNCTION public.erase_transcript() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM turns WHERE workspace_id = OLD.workspace_id AND conversation_id = OLD.id;
    DELETE FROM messages WHERE workspace_id = OLD.workspace_id AND conversation_id = OLD.id;
    RETURN NULL;
END $$;
CREATE FUNCTION public.exhausted_account(p_workspace uuid, p_day date, p_accounts text[], p_budgets bigint[], p_cost bigint, p_held bigint, p_held_under bigint[], p_hold bigint) RETURNS integer
    LANGUAGE plpgsql
    AS $$
DECLARE
    room bigint;
BEGIN
    FOR i IN 1 .. cardinality(p_accounts) LOOP
        CONTINUE WHEN p_budgets[i] < 0;
        FOR look IN 1 .. 2 LOOP
            SELECT coalesce(sum(amount), 0)::bigint INTO room FROM spend WHERE workspace_id = p_workspace AND day = p_day AND account = p_accounts[i];
            room := p_budgets[i] - room - p_cost + CASE WHEN p_held_under[i] >= 0 THEN p_held ELSE 0 END;
            EXIT WHEN room / 256 > p_hold;
            IF room <= 0 OR room < p_hold THEN
                RETURN i;
            END IF;
            -- Holds that are not yet committed cannot be seen, so near the end of a budget they queue.
            PERFORM pg_advisory_xact_lock(hashtextextended(p_workspace || p_accounts[i], 0));
        END LOOP;
    END LOOP;
    RETURN 0;
END $$;
CREATE FUNCTION public.read_transcript(p_workspace uuid, p_conversation uuid, p_turn integer, p_size_before bigint, p_room bigint) RETURNS json
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    stride bigint;
    last_brief integer := 0;
    last_dropped integer := 0;
    brief_bytes bigint;
BEGIN
    IF p_size_before > p_room THEN
        stride := p_room / 4 + 1;
        SELECT number, brief_before + brief_size INTO last_brief, brief_bytes FROM turns
        WHERE workspace_id = p_workspace AND conversation_id = p_conversation AND number < p_turn
            AND size_before < ((p_size_before - p_room / 2) / stride + 1) * stride
        ORDER BY number DESC LIMIT 1;
        IF brief_bytes > p_room / 2 THEN
            SELECT number INTO last_dropped FROM turns
            WHERE workspace_id = p_workspace AND conversation_id = p_conversation AND number <= last_brief
                AND brief_before < ((brief_bytes - p_room / 2) / stride + 1) * stride
            ORDER BY number DESC LIMIT 1;
        END IF;
    END IF;
    RETURN array_to_json(ARRAY(
        SELECT CASE WHEN turn <= last_brief THEN coalesce(brief, body) ELSE body END FROM messages
        WHERE workspace_id = p_workspace AND conversation_id = p_conversation AND turn > last_dropped AND turn <= p_turn
        ORDER BY turn, position
    ));
END $$;
CREATE FUNCTION public.resume_turn(p_workspace uuid, p_conversation uuid, p_number integer, p_epoch integer, p_owner uuid, p_claim uuid, p_needs_token boolean, p_format integer, p_answers json) RETURNS text
    LANGUAGE plpgsql
    AS $$
DECLARE
    stored record;
BEGIN
    SELECT epoch, claim, paused_until, message_count INTO stored FROM turns
    WHERE workspace_id = p_workspace AND conversation_id = p_conversation AND number = p_number
    FOR NO KEY UPDATE;
    IF stored.claim = p_claim AND stored.epoch = p_epoch + 1 THEN
        RETURN 'started';
    ELSIF stored.paused_until IS NULL OR stored.epoch <> p_epoch THEN
        RETURN 'lost';
    ELSIF stored.paused_until <= now() THEN
        RETURN 'lapsed';
    ELSIF p_needs_token AND NOT EXISTS (
        SELECT FROM sessions
        WHERE workspace_id = p_workspace AND conversation_id = p_conversation AND user_token IS NOT NULL AND token_expires_at > now()
    ) THEN
        RETURN 'token_expired';
    END IF;
    INSERT INTO messages
    SELECT p_workspace, p_conversation, p_number, stored.message_count + m.n - 1, p_format, m.body
    FROM json_array_elements(p_answers) WITH ORDINALITY AS m (body, n);
    UPDATE turns SET owner = p_owner, claim = p_claim, epoch = epoch + 1, claimed_at = now(), paused_until = NULL,
        message_count = message_count + json_array_length(p_answers),
        size = size + octet_length(p_answers::text), brief_size = brief_size + octet_length(p_answers::text)
    WHERE workspace_id = p_workspace AND conversation_id = p_conversation AND number = p_number;
    RETURN 'started';
END $$;
CREATE FUNCTION public.sync_replica(p_replica uuid, p_lease interval, p_workspaces uuid[], p_versions bigint[], p_watched_workspaces uuid[], p_watched_conversations uuid[], p_watched_after bigint[], p_preview_workspaces uuid[], p_preview_conversations uuid[], p_preview_turns integer[], p_previews json) RETURNS TABLE(kind text, workspace uuid, conversation uuid, detail bigint, preview json)
    LANGUAGE plpgsql
    AS $$
BEGIN
    -- Most calls write nothing: the lease is renewed once a fifth of it has gone.
    IF NOT EXISTS (SELECT FROM replicas WHERE id = p_replica AND lease_ends > now() + p_lease * 0.8) THEN
        INSERT INTO replicas VALUES (p_replica, now() + p_lease)
        ON CONFLICT (id) DO UPDATE SET lease_ends = excluded.lease_ends;
    END IF;
    IF p_watched_conversations IS DISTINCT FROM (SELECT conversations FROM watchers WHERE replica = p_replica) THEN
        DELETE FROM watchers WHERE replica = p_replica;
        INSERT INTO watchers SELECT p_replica, p_watched_workspaces, p_watched_conversations WHERE p_watched_conversations IS NOT NULL;
    END IF;
    IF p_previews IS NOT NULL THEN
        INSERT INTO previews (workspace_id, conversation_id, turn, body)
        SELECT * FROM ROWS FROM (unnest(p_preview_workspaces), unnest(p_preview_conversations), unnest(p_preview_turns), json_array_elements(p_previews));
    END IF;
    RETURN QUERY
    WITH renewed AS (DELETE FROM renewals WHERE replica = p_replica RETURNING workspace_id, conversation_id)
    SELECT 'renewed', workspace_id, conversation_id, 0::bigint, NULL::json FROM renewed
    UNION ALL
    SELECT 'changed', known.id, NULL, 0, NULL FROM unnest(p_workspaces, p_versions) AS known (id, version)
    WHERE known.version IS DISTINCT FROM (SELECT w.version FROM workspaces w WHERE w.id = known.id)
    UNION ALL
    SELECT 'stop', workspace_id, conversation_id, number, NULL FROM turns WHERE owner = p_replica AND ending IS NULL AND stopping
    UNION ALL
    SELECT 'wanted', w.workspace_id, w.id, 0, NULL FROM watchers, unnest(workspaces, conversations) AS w (workspace_id, id)
    WHERE replica <> p_replica;
    IF p_watched_conversations IS NOT NULL THEN
        RETURN QUERY
        SELECT 'progress', w.workspace_id, w.id, coalesce((
            SELECT (t.number::bigint << 32) + t.epoch * 4 + CASE WHEN t.ending IS NOT NULL THEN 2 WHEN t.owner IS NULL THEN 1 ELSE 0 END
            FROM turns t WHERE t.workspace_id = w.workspace_id AND t.conversation_id = w.id ORDER BY t.number DESC LIMIT 1
        ), -1), NULL::json
        FROM unnest(p_watched_workspaces, p_watched_conversations) AS w (workspace_id, id);
        RETURN QUERY
        SELECT 'preview', p.workspace_id, p.conversation_id, p.id, p.body
        FROM unnest(p_watched_workspaces, p_watched_conversations, p_watched_after) AS w (workspace_id, id, after)
        JOIN previews p ON p.workspace_id = w.workspace_id AND p.conversation_id = w.id AND p.id > w.after
        ORDER BY p.id;
    END IF;
END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.accounts (
    id uuid NOT NULL,
    email text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    password_hash bytea NOT NULL,
    instance_admin boolean NOT NULL,
    vouched boolean NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.agents (
    workspace_id uuid NOT NULL,
    id uuid NOT NULL,
    slug text NOT NULL,
    settings json NOT NULL
);
CREATE TABLE public.api_tokens (
    workspace_id uuid NOT NULL,
    id uuid NOT NULL,
    token_hash bytea NOT NULL,
    role text NOT NULL,
    maker uuid,
    maker_token uuid,
    name text NOT NULL,
    hint text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    last_used_at timestamp with time zone
);
CREATE TABLE public.audit (
    workspace_id uuid NOT NULL,
    id uuid NOT NULL,
    entry json NOT NULL
);
CREATE TABLE public.conversation_counts (
    workspace_id uuid NOT NULL,
    agent_id uuid NOT NULL,
    folded bigint NOT NULL
);
CREATE TABLE public.conversations (
    workspace_id uuid NOT NULL,
    id uuid NOT NULL,
    agent_id uuid NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    anonymous boolean NOT NULL,
    channel text NOT NULL,
    removed boolean DEFAULT false NOT NULL,
    title text DEFAULT ''::text NOT NULL,
    turn_count integer DEFAULT 0 NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.digests (
    workspace_id uuid NOT NULL,
    conversation_id uuid NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    failed boolean DEFAULT false NOT NULL,
    unpriced boolean DEFAULT false NOT NULL,
    rated_up boolean DEFAULT false NOT NULL,
    rated_down boolean DEFAULT false NOT NULL,
    terms tsvector DEFAULT ''::tsvector NOT NULL
)
WITH (toast_tuple_target='8160');
CREATE TABLE public.frankie_migration_locks (
    id bigint NOT NULL,
    table_name character varying
);
CREATE SEQUENCE public.frankie_migration_locks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.frankie_migration_locks_id_seq OWNED BY public.frankie_migration_locks.id;
CREATE TABLE public.frankie_migrations (
    id bigint NOT NULL,
    name character varying,
    group_id bigint,
    migrated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
CREATE SEQUENCE public.frankie_migrations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.frankie_migrations_id_seq OWNED BY public.frankie_migrations.id;
CREATE TABLE public.instance (
    single boolean DEFAULT true NOT NULL,
    key_check bytea NOT NULL,
    CONSTRAINT instance_single_check CHECK (single)
);
CREATE TABLE public.invitations (
    workspace_id uuid NOT NULL,
    id uuid NOT NULL,
    token_hash bytea NOT NULL,
    role text NOT NULL,
    maker uuid,
    maker_token uuid,
    by_owner boolean NOT NULL,
    by_instance_admin boolean NOT NULL,
    email text NOT NULL COLLATE pg_catalog."C",
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.members (
    workspace_id uuid NOT NULL,
    account_id uuid NOT NULL,
    role text NOT NULL,
    by_owner boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.messages (
    workspace_id uuid NOT NULL,
    conversation_id uuid NOT NULL,
    turn integer NOT NULL,
    "position" integer NOT NULL,
    format smallint NOT NULL,
    body json NOT NULL,
    brief json
);
CREATE TABLE public.passes (
    token_hash bytea NOT NULL,
    kind text NOT NULL,
    account_id uuid,
    expires_at timestamp with time zone NOT NULL,
    CONSTRAINT passes_kind_check CHECK ((kind = ANY (ARRAY['cookie'::text, 'link'::text, 'setup'::text])))
);
CREATE UNLOGGED TABLE public.previews (
    workspace_id uuid NOT NULL,
    conversation_id uuid NOT NULL,
    id bigint NOT NULL,
    turn integer NOT NULL,
    body json NOT NULL
);
ALTER TABLE public.previews ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.previews_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.providers (
    workspace_id uuid NOT NULL,
    id text NOT NULL,
    settings json NOT NULL,
    secrets bytea NOT NULL
);
CREATE UNLOGGED TABLE public.rates (
    workspace_id uuid NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    window_ends timestamp with time zone NOT NULL,
    hits integer NOT NULL
);
CREATE UNLOGGED TABLE public.refusals (
    workspace_id uuid NOT NULL,
    code text NOT NULL,
    origin text NOT NULL,
    message text NOT NULL,
    count integer NOT NULL,
    last_at timestamp with time zone NOT NULL
);
CREATE UNLOGGED TABLE public.renewals (
    replica uuid NOT NULL,
    workspace_id uuid NOT NULL,
    conversation_id uuid NOT NULL
);
CREATE TABLE public.replicas (
    id uuid NOT NULL,
    lease_ends timestamp with time zone NOT NULL
);
CREATE TABLE public.sessions (
    workspace_id uuid NOT NULL,
    conversation_id uuid NOT NULL,
    epoch integer NOT NULL,
    profile json NOT NULL,
    page text NOT NULL,
    user_token bytea,
    token_expires_at timestamp with time zone,
    renewed_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.sources (
    workspace_id uuid NOT NULL,
    id uuid NOT NULL,
    name text NOT NULL,
    version bigint NOT NULL,
    origin text NOT NULL,
    settings json NOT NULL,
    secrets bytea NOT NULL,
    document bytea
);
CREATE TABLE public.spend (
    workspace_id uuid NOT NULL,
    day date NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    shard smallint NOT NULL,
    amount bigint NOT NULL
);
CREATE TABLE public.turns (
    workspace_id uuid NOT NULL,
    conversation_id uuid NOT NULL,
    number integer NOT NULL,
    id uuid NOT NULL,
    client_id text COLLATE pg_catalog."C",
    owner uuid,
    claim uuid,
    epoch integer DEFAULT 0 NOT NULL,
    takeovers integer DEFAULT 0 NOT NULL,
    claimed_at timestamp with time zone DEFAULT now() NOT NULL,
    paused_until timestamp with time zone,
    stopping boolean DEFAULT false NOT NULL,
    client_actions text,
    message_count integer DEFAULT 1 NOT NULL,
    size_before bigint NOT NULL,
    brief_before bigint NOT NULL,
    size bigint NOT NULL,
    brief_size bigint NOT NULL,
    cost bigint DEFAULT 0 NOT NULL,
    held bigint NOT NULL,
    held_on date,
    held_under bigint[],
    ending json,
    ended_at timestamp with time zone,
    rating text,
    comment json
);
CREATE TABLE public.unfolded (
    workspace_id uuid NOT NULL,
    conversation_id uuid NOT NULL,
    number integer NOT NULL,
    ended_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.usage (
    workspace_id uuid NOT NULL,
    all_tenants boolean NOT NULL,
    day date NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    agent_id uuid NOT NULL,
    model text NOT NULL COLLATE pg_catalog."C",
    turns integer NOT NULL,
    failed_turns integer NOT NULL,
    unpriced_turns integer NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cache_read_tokens bigint NOT NULL,
    cache_write_tokens bigint NOT NULL,
    cost bigint NOT NULL
);
CREATE UNLOGGED TABLE public.watchers (
    replica uuid NOT NULL,
    workspaces uuid[] NOT NULL,
    conversations uuid[] NOT NULL
);
CREATE TABLE public.workspaces (
    id uuid NOT NULL,
    version bigint NOT NULL,
    publishable_key text NOT NULL,
    settings json NOT NULL,
    secrets bytea NOT NULL,
    retention_days integer
);
ALTER TABLE ONLY public.frankie_migration_locks ALTER COLUMN id SET DEFAULT nextval('public.frankie_migration_locks_id_seq'::regclass);
ALTER TABLE ONLY public.frankie_migrations ALTER COLUMN id SET DEFAULT nextval('public.frankie_migrations_id_seq'::regclass);
COPY public.accounts (id, email, name, password_hash, instance_admin, vouched, created_at) FROM stdin;
01a2e133-bce6-7cad-af97-04b6aab51db4	reviewer@example.com	Someone	\\x017c1c5fbb8d373a3ff2004ec3b6b5bcab78c38f2c424d17a307785bfd793d7f22218af604b01f2c6c3fe14dd78e3a55d8	f	t	2027-01-04 14:56:34.068802+00
\.
COPY public.agents (workspace_id, id, slug, settings) FROM stdin;
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bcbd-7a5b-838d-81d932b06218	default	{"name":"Assistant","instructions":"Help with orders.","model":"fake/scripted","rules":[{"match":"*getOrder","effect":"DENY"}],"mcpEnabled":true,"sourceNames":null}
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bcdc-735b-af11-fa22a55af637	deep	{"name":"Deep","instructions":"","model":"thinker/deep","sourceNames":["shop"]}
\.
COPY public.api_tokens (workspace_id, id, token_hash, role, maker, maker_token, name, hint, created_at, last_used_at) FROM stdin;
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1a-79e6-9156-9f6822474489	\\x1e3bdbd73ce9044831a94029bfc62e7817447ddef8a26e70b4f7989cf5053d7d	ADMIN	\N	\N	script	ssdq	2027-01-04 14:56:34.074535+00	\N
\.
COPY public.audit (workspace_id, id, entry) FROM stdin;
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bcbd-7a1e-a491-1835515e45db	{"id":"01a2e133-bcbd-7a1e-a491-1835515e45db","at":"2027-01-04T14:56:33.981663346Z","actor":"admin token","action":"createWorkspace","fields":["allowedOrigins","name"]}
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bcc3-7511-b526-c1010c5d5530	{"id":"01a2e133-bcc3-7511-b526-c1010c5d5530","at":"2027-01-04T14:56:33.987332487Z","actor":"admin token","action":"updateWorkspace","fields":["identity.jwtSecret"]}
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bcc6-7909-b738-be60686fe9d7	{"id":"01a2e133-bcc6-7909-b738-be60686fe9d7","at":"2027-01-04T14:56:33.99059262Z","actor":"admin token","action":"setProvider","target":"fake","fields":["apiKey","baseUrl","id","models"]}
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bcca-749c-994d-80499bc80e25	{"id":"01a2e133-bcca-749c-994d-80499bc80e25","at":"2027-01-04T14:56:33.994302426Z","actor":"admin token","action":"updateAgent","target":"default","fields":["model"]}
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bccd-780e-b30a-9db49b74c15c	{"id":"01a2e133-bccd-780e-b30a-9db49b74c15c","at":"2027-01-04T14:56:33.997528325Z","actor":"admin token","action":"updateWorkspace","fields":["allowAnonymous","identity.tenantClaim","limits.workspaceUsdPerDay"]}
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bcd0-7cf4-9f6b-7164ff892b1c	{"id":"01a2e133-bcd0-7cf4-9f6b-7164ff892b1c","at":"2027-01-04T14:56:34.000849182Z","actor":"admin token","action":"setProvider","target":"thinker","fields":["apiKey","baseUrl","id","models","protocol"]}
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bcd3-7ce9-bc0f-afcca269d8f2	{"id":"01a2e133-bcd3-7ce9-bc0f-afcca269d8f2","at":"2027-01-04T14:56:34.003846473Z","actor":"admin token","action":"updateAgent","target":"default","fields":["instructions","mcpEnabled","rules"]}
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bcd6-7de5-8b9a-e6d899f003f5	{"id":"01a2e133-bcd6-7de5-8b9a-e6d899f003f5","at":"2027-01-04T14:56:34.006910889Z","actor":"admin token","action":"createSource","target":"shop","fields":["forwardIdentity","headers","kind","methods","name","url"]}
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bcdc-7354-a4a6-a35d886593f1	{"id":"01a2e133-bcdc-7354-a4a6-a35d886593f1","at":"2027-01-04T14:56:34.012218381Z","actor":"admin token","action":"createAgent","target":"Deep","fields":["model","name","slug","sourceNames"]}
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bcdf-7541-a301-7e3ca15dbdd1	{"id":"01a2e133-bcdf-7541-a301-7e3ca15dbdd1","at":"2027-01-04T14:56:34.015344643Z","actor":"admin token","action":"createSource","target":"pasted","fields":["baseUrl","document","forwardIdentity","name"]}
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bce3-7911-b5eb-7576b22f58e4	{"id":"01a2e133-bce3-7911-b5eb-7576b22f58e4","at":"2027-01-04T14:56:34.019594512Z","actor":"admin token","action":"createInvitation","target":"reviewer@example.com","fields":["email","role: REVIEWER"]}
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd14-7b74-986e-ca6100ed1572	{"id":"01a2e133-bd14-7b74-986e-ca6100ed1572","at":"2027-01-04T14:56:34.068751047Z","actor":"reviewer@example.com","action":"acceptInvitation","target":"reviewer@example.com","fields":["role: REVIEWER"]}
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd18-79a8-9736-268453110378	{"id":"01a2e133-bd18-79a8-9736-268453110378","at":"2027-01-04T14:56:34.072633117Z","actor":"admin token","action":"createInvitation","target":"admin@example.com","fields":["email","role: ADMIN"]}
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1a-77b2-84b4-a09cb708551d	{"id":"01a2e133-bd1a-77b2-84b4-a09cb708551d","at":"2027-01-04T14:56:34.074504506Z","actor":"admin token","action":"createApiToken","target":"script","fields":["name","role: ADMIN"]}
\.
COPY public.conversation_counts (workspace_id, agent_id, folded) FROM stdin;
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bcbd-7a5b-838d-81d932b06218	3
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bcdc-735b-af11-fa22a55af637	1
\.
COPY public.conversations (workspace_id, id, agent_id, user_id, tenant, anonymous, channel, removed, title, turn_count, updated_at) FROM stdin;
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	01a2e133-bcbd-7a5b-838d-81d932b06218	u1	acme	f	chat	f	Where is a teapot? 'é' \\ 🫖	8	2027-01-04 14:56:34.126988+00
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd5b-765a-a65f-4d8fbc23f575	01a2e133-bcbd-7a5b-838d-81d932b06218	u2	acme	f	chat	f	My orders?	1	2027-01-04 14:56:34.14178+00
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d05d-7ccb-89c0-e269c05c0a31	01a2e133-bcbd-7a5b-838d-81d932b06218	u1	acme	f	mcp	f	api__pasted__listOrders	1	2027-01-04 14:56:39.006454+00
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d060-75a2-8b91-777e6a8e4c51	01a2e133-bcbd-7a5b-838d-81d932b06218	visitor_l4lldtua4xy74qmxtxksivtqfh		t	chat	t	Just looking	1	2027-01-04 14:56:39.009343+00
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d064-763e-bf0e-1517d6c111bc	01a2e133-bcdc-735b-af11-fa22a55af637	u1	acme	f	chat	f	Think first	1	2027-01-04 14:56:39.01316+00
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d069-74a4-8a22-6d585e6d6fc1	01a2e133-bcbd-7a5b-838d-81d932b06218	u1	acme	f	chat	f	Order tea	1	2027-01-04 14:56:39.018274+00
\.
COPY public.digests (workspace_id, conversation_id, updated_at, failed, unpriced, rated_up, rated_down, terms) FROM stdin;
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	2027-01-04 14:56:34.126988+00	t	t	f	t	'a' 'e' 'fail' 'go' 'half' 'hello' 'is' 'it' 'me' 'on' 'open' 'order' 'rep' 'show' 'tea' 'teapot' 'there' 'where' '🫖'
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d05d-7ccb-89c0-e269c05c0a31	2027-01-04 14:56:39.006454+00	f	f	f	f	'api' 'listorders' 'pasted'
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d060-75a2-8b91-777e6a8e4c51	2027-01-04 14:56:39.009343+00	f	f	f	f	'hello' 'just' 'looking' 'there'
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d064-763e-bf0e-1517d6c111bc	2027-01-04 14:56:39.01316+00	f	t	f	f	'first' 'hello' 'there' 'think'
\.
COPY public.frankie_migration_locks (id, table_name) FROM stdin;
\.
COPY public.frankie_migrations (id, name, group_id, migrated_at) FROM stdin;
1	0001	1	2027-01-04 14:56:33.935459+00
3	0002	1	2027-01-04 14:56:33.938573+00
5	0003	1	2027-01-04 14:56:33.948485+00
7	0004	1	2027-01-04 14:56:33.955337+00
\.
COPY public.instance (single, key_check) FROM stdin;
t	\\x014d2b7b1528fe3fef99858c9a1d3c12bf84bf2c718c1e99a557261f997d321f06a6de190399936512d5dc846e
\.
COPY public.invitations (workspace_id, id, token_hash, role, maker, maker_token, by_owner, by_instance_admin, email, expires_at) FROM stdin;
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd18-7bfb-ac60-e11d7eaa14a7	\\xea561182582eba3976686bd6fde5a410908e2a485db81ae69d371438474709de	ADMIN	\N	\N	t	t	admin@example.com	2027-01-11 14:56:34.073237+00
\.
COPY public.members (workspace_id, account_id, role, by_owner, created_at) FROM stdin;
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bce6-7cad-af97-04b6aab51db4	REVIEWER	t	2027-01-04 14:56:34.068802+00
\.
COPY public.messages (workspace_id, conversation_id, turn, "position", format, body, brief) FROM stdin;
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	1	0	1	{"role" : "user", "text" : "Where is a teapot?\\u0000 'é' \\\\ 🫖", "sentAt" : "2027-01-04T14:56:34.078713+00:00", "calls" : null, "page" : "{\\"route\\":\\"/orders\\"}", "profile" : {"name":"A User"}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	1	1	1	{"role":"assistant","model":"fake/scripted","calls":[{"id":"call_SRLIDHDBTP4NDY3QVKXTKV4GSY","providerId":"api__shop__listOrders:0","tool":"api__shop__listOrders","arguments":"{}"},{"id":"call_NVOSF5MNQCVC6YSKFOBT5RUMUC","providerId":"api__shop__getOrder:1","tool":"api__shop__getOrder","arguments":"{\\"id\\":1}"}],"bill":{"usage":{"inputTokens":800,"outputTokens":100,"cacheReadTokens":200,"cacheWriteTokens":0},"cost":3960000}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	1	2	1	{"role":"start","callId":"call_SRLIDHDBTP4NDY3QVKXTKV4GSY","action":"api__shop__listOrders","label":"List orders","input":"{}"}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	1	3	1	{"role":"result","text":"This assistant is not allowed to use this action.","callId":"call_NVOSF5MNQCVC6YSKFOBT5RUMUC","action":"api__shop__getOrder","outcome":"denied"}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	1	4	1	{"role":"result","text":"{\\"orders\\":[{\\"id\\":9007199254740993,\\"status\\":\\"open\\"}]}","callId":"call_SRLIDHDBTP4NDY3QVKXTKV4GSY","action":"api__shop__listOrders","outcome":"ok"}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	1	5	1	{"role":"assistant","text":"It is open.","model":"fake/scripted","bill":{"usage":{"inputTokens":800,"outputTokens":100,"cacheReadTokens":200,"cacheWriteTokens":0},"cost":3960000}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	2	0	1	{"role" : "user", "text" : "Order tea", "sentAt" : "2027-01-04T14:56:34.091049+00:00", "calls" : null, "page" : "{\\"route\\":\\"/orders\\"}", "profile" : {"name":"A User"}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	2	1	1	{"role":"assistant","model":"fake/scripted","calls":[{"id":"call_COIAUE2U2QL4R7Z7AKUUJ5MKTH","providerId":"api__shop__createOrder:0","tool":"api__shop__createOrder","arguments":"{\\"body\\":{\\"item\\":\\"tea\\"}}"}],"bill":{"usage":{"inputTokens":800,"outputTokens":100,"cacheReadTokens":200,"cacheWriteTokens":0},"cost":3960000}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	2	2	1	{"role":"pause","waitingFor":[{"kind":"approval","callId":"call_COIAUE2U2QL4R7Z7AKUUJ5MKTH","action":"api__shop__createOrder","label":"Place an order","input":"{\\"body\\":{\\"item\\":\\"tea\\"}}"}]}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	2	3	1	{"role":"answer","sentAt":"2027-01-04T14:56:34.094753796Z","callId":"call_COIAUE2U2QL4R7Z7AKUUJ5MKTH","action":"api__shop__createOrder","outcome":"ok","answers":"approval","by":"u1"}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	2	4	1	{"role":"start","callId":"call_COIAUE2U2QL4R7Z7AKUUJ5MKTH","action":"api__shop__createOrder","label":"Place an order","input":"{\\"body\\":{\\"item\\":\\"tea\\"}}","write":true}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	2	5	1	{"role":"result","text":"{\\"orders\\":[{\\"id\\":9007199254740993,\\"status\\":\\"open\\"}]}","callId":"call_COIAUE2U2QL4R7Z7AKUUJ5MKTH","action":"api__shop__createOrder","label":"Place an order","outcome":"ok"}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	2	6	1	{"role":"assistant","text":"Hello there.","model":"fake/scripted","bill":{"usage":{"inputTokens":800,"outputTokens":100,"cacheReadTokens":200,"cacheWriteTokens":0},"cost":3960000}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	3	0	1	{"role" : "user", "text" : "Order tea", "sentAt" : "2027-01-04T14:56:34.099233+00:00", "calls" : null, "page" : "{\\"route\\":\\"/orders\\"}", "profile" : {"name":"A User"}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	3	1	1	{"role":"assistant","model":"fake/scripted","calls":[{"id":"call_BB6B22TBRLELW2RF5HEEWI4HGA","providerId":"api__shop__createOrder:0","tool":"api__shop__createOrder","arguments":"{\\"body\\":{\\"item\\":\\"tea\\"}}"}],"bill":{"usage":{"inputTokens":800,"outputTokens":100,"cacheReadTokens":200,"cacheWriteTokens":0},"cost":3960000}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	3	2	1	{"role":"pause","waitingFor":[{"kind":"approval","callId":"call_BB6B22TBRLELW2RF5HEEWI4HGA","action":"api__shop__createOrder","label":"Place an order","input":"{\\"body\\":{\\"item\\":\\"tea\\"}}"}]}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	3	3	1	{"role":"answer","sentAt":"2027-01-04T14:56:34.101935653Z","callId":"call_BB6B22TBRLELW2RF5HEEWI4HGA","action":"api__shop__createOrder","outcome":"denied","answers":"approval","by":"u1"}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	3	4	1	{"role":"result","text":"The user did not approve this call.","callId":"call_BB6B22TBRLELW2RF5HEEWI4HGA","action":"api__shop__createOrder","label":"Place an order","outcome":"denied","declined":true}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	3	5	1	{"role":"assistant","text":"Hello there.","model":"fake/scripted","bill":{"usage":{"inputTokens":800,"outputTokens":100,"cacheReadTokens":200,"cacheWriteTokens":0},"cost":3960000}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	4	0	1	{"role" : "user", "text" : "Order tea", "sentAt" : "2027-01-04T14:56:34.105454+00:00", "calls" : null, "page" : "{\\"route\\":\\"/orders\\"}", "profile" : {"name":"A User"}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	4	1	1	{"role":"assistant","model":"fake/scripted","calls":[{"id":"call_OD4JIHITTT6EFMJJQWMSZIL5P2","providerId":"api__shop__createOrder:0","tool":"api__shop__createOrder","arguments":"{\\"body\\":{\\"item\\":\\"tea\\"}}"}],"bill":{"usage":{"inputTokens":800,"outputTokens":100,"cacheReadTokens":200,"cacheWriteTokens":0},"cost":3960000}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	4	2	1	{"role":"pause","waitingFor":[{"kind":"approval","callId":"call_OD4JIHITTT6EFMJJQWMSZIL5P2","action":"api__shop__createOrder","label":"Place an order","input":"{\\"body\\":{\\"item\\":\\"tea\\"}}"}]}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	4	3	1	{"role":"answer","sentAt":"2027-01-04T14:56:34.109284022Z","callId":"call_OD4JIHITTT6EFMJJQWMSZIL5P2","action":"api__shop__createOrder","outcome":"ok","answers":"approval","by":"u1"}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	4	4	1	{"role":"start","callId":"call_OD4JIHITTT6EFMJJQWMSZIL5P2","action":"api__shop__createOrder","label":"Place an order","input":"{\\"body\\":{\\"item\\":\\"tea\\"}}","write":true}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	4	5	1	{"role":"result","text":"The request was sent, but the connection ended without a usable answer. It may or may not have taken effect: check before repeating it.","callId":"call_OD4JIHITTT6EFMJJQWMSZIL5P2","action":"api__shop__createOrder","label":"Place an order","outcome":"unknown"}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	5	0	1	{"role" : "user", "text" : "Order tea", "sentAt" : "2027-01-04T14:56:34.112088+00:00", "calls" : null, "page" : "{\\"route\\":\\"/orders\\"}", "profile" : {"name":"A User"}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	5	1	1	{"role":"assistant","model":"fake/scripted","calls":[{"id":"call_TECM6FNQ7KXRN375N64HFU4DQ2","providerId":"api__shop__createOrder:0","tool":"api__shop__createOrder","arguments":"{\\"body\\":{\\"item\\":\\"tea\\"}}"}],"bill":{"usage":{"inputTokens":800,"outputTokens":100,"cacheReadTokens":200,"cacheWriteTokens":0},"cost":3960000}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	5	2	1	{"role":"pause","waitingFor":[{"kind":"approval","callId":"call_TECM6FNQ7KXRN375N64HFU4DQ2","action":"api__shop__createOrder","label":"Place an order","input":"{\\"body\\":{\\"item\\":\\"tea\\"}}"}]}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	5	3	1	{"role":"answer","sentAt":"2027-01-04T14:56:34.114608647Z","callId":"call_TECM6FNQ7KXRN375N64HFU4DQ2","action":"api__shop__createOrder","outcome":"ok","answers":"approval","by":"u1"}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	5	4	1	{"role":"start","callId":"call_TECM6FNQ7KXRN375N64HFU4DQ2","action":"api__shop__createOrder","label":"Place an order","input":"{\\"body\\":{\\"item\\":\\"tea\\"}}","write":true}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	5	5	1	{"role":"result","text":"HTTP 409 Conflict: Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. \\n","callId":"call_TECM6FNQ7KXRN375N64HFU4DQ2","action":"api__shop__createOrder","label":"Place an order","outcome":"failed"}	{"role":"result","text":"HTTP 409 Conflict: Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Long. Lo…\\n[The rest of this old result is left out.]","callId":"call_TECM6FNQ7KXRN375N64HFU4DQ2","action":"api__shop__createOrder","label":"Place an order","outcome":"failed"}
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	5	6	1	{"role":"assistant","text":"Hello there.","model":"fake/scripted","bill":{"usage":{"inputTokens":800,"outputTokens":100,"cacheReadTokens":200,"cacheWriteTokens":0},"cost":3960000}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	6	0	1	{"role" : "user", "text" : "Show me", "sentAt" : "2027-01-04T14:56:34.118765+00:00", "calls" : null, "page" : "{\\"route\\":\\"/orders\\"}", "profile" : {"name":"A User"}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	6	1	1	{"role":"assistant","model":"fake/scripted","calls":[{"id":"call_RUYTJPD542ZPAMPA3XR2WC77OA","providerId":"client__openPage:0","tool":"client__openPage","arguments":"{}"}],"bill":{"usage":{"inputTokens":800,"outputTokens":100,"cacheReadTokens":200,"cacheWriteTokens":0},"cost":3960000}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	6	2	1	{"role":"pause","waitingFor":[{"kind":"client_action","callId":"call_RUYTJPD542ZPAMPA3XR2WC77OA","action":"client__openPage","label":"Open page","input":"{}"}]}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	6	3	1	{"role":"answer","text":"{\\"shown\\":true}","sentAt":"2027-01-04T14:56:34.12170343Z","callId":"call_RUYTJPD542ZPAMPA3XR2WC77OA","action":"client__openPage","outcome":"ok","answers":"client_action","by":"u1"}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	6	4	1	{"role":"start","callId":"call_RUYTJPD542ZPAMPA3XR2WC77OA","action":"client__openPage","label":"Open page","input":"{}"}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	6	5	1	{"role":"result","text":"{\\"shown\\":true}","callId":"call_RUYTJPD542ZPAMPA3XR2WC77OA","action":"client__openPage","outcome":"ok"}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	6	6	1	{"role":"assistant","text":"Hello there.","model":"fake/scripted","bill":{"usage":{"inputTokens":800,"outputTokens":100,"cacheReadTokens":200,"cacheWriteTokens":0},"cost":3960000}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	7	0	1	{"role" : "user", "text" : "Fail", "sentAt" : "2027-01-04T14:56:34.124695+00:00", "calls" : null, "page" : "{\\"route\\":\\"/orders\\"}", "profile" : {"name":"A User"}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	8	0	1	{"role" : "user", "text" : "Go on", "sentAt" : "2027-01-04T14:56:34.126988+00:00", "calls" : null, "page" : "{\\"route\\":\\"/orders\\"}", "profile" : {"name":"A User"}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	8	1	1	{"role":"assistant","text":"Half a rep","model":"fake/scripted","bill":{"usage":{"inputTokens":0,"outputTokens":0,"cacheReadTokens":0,"cacheWriteTokens":0},"cost":8538000,"unknown":true}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd5b-765a-a65f-4d8fbc23f575	1	0	1	{"role" : "user", "text" : "My orders?", "sentAt" : "2027-01-04T14:56:34.14178+00:00", "calls" : null, "page" : "{}", "profile" : {}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd5b-765a-a65f-4d8fbc23f575	1	1	1	{"role":"assistant","text":"Looking.","model":"fake/scripted","calls":[{"id":"call_MWVKTXREITWELQZWMYC2BCETQS","providerId":"api__shop__listOrders:0","tool":"api__shop__listOrders","arguments":"{}"}],"bill":{"usage":{"inputTokens":800,"outputTokens":100,"cacheReadTokens":200,"cacheWriteTokens":0},"cost":3960000}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd5b-765a-a65f-4d8fbc23f575	1	2	1	{"role":"pause","waitingFor":[{"kind":"user_token"}]}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d05d-7ccb-89c0-e269c05c0a31	1	0	1	{"role" : "user", "text" : "api__pasted__listOrders", "sentAt" : "2027-01-04T14:56:39.006454+00:00", "calls" : [{"id":"call_C7NU6XBURQDROM5QNWZ66HHTKI","tool":"api__pasted__listOrders","arguments":"{}"}], "page" : "{}", "profile" : {"name":"A User"}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d05d-7ccb-89c0-e269c05c0a31	1	1	1	{"role":"start","callId":"call_C7NU6XBURQDROM5QNWZ66HHTKI","action":"api__pasted__listOrders","label":"List orders","input":"{}"}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d05d-7ccb-89c0-e269c05c0a31	1	2	1	{"role":"result","text":"{\\"orders\\":[{\\"id\\":9007199254740993,\\"status\\":\\"open\\"}]}","callId":"call_C7NU6XBURQDROM5QNWZ66HHTKI","action":"api__pasted__listOrders","outcome":"ok"}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d060-75a2-8b91-777e6a8e4c51	1	0	1	{"role" : "user", "text" : "Just looking", "sentAt" : "2027-01-04T14:56:39.009343+00:00", "calls" : null, "page" : "{}", "profile" : {}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d060-75a2-8b91-777e6a8e4c51	1	1	1	{"role":"assistant","text":"Hello there.","model":"fake/scripted","bill":{"usage":{"inputTokens":800,"outputTokens":100,"cacheReadTokens":200,"cacheWriteTokens":0},"cost":3960000}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d064-763e-bf0e-1517d6c111bc	1	0	1	{"role" : "user", "text" : "Think first", "sentAt" : "2027-01-04T14:56:39.01316+00:00", "calls" : null, "page" : "{}", "profile" : {"name":"A User"}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d064-763e-bf0e-1517d6c111bc	1	1	1	{"role":"assistant","model":"thinker/deep","native":"{\\"protocol\\":\\"ANTHROPIC\\",\\"parts\\":[{\\"block\\":{\\"signature\\":\\"Bhmis7xZQFtgFkRTJQxkdLdC.KHWL3mIxjspH9tU/VvELLuqL\\",\\"thinking\\":\\"Look it up.\\",\\"type\\":\\"thinking\\"}},{\\"call\\":true}]}","calls":[{"id":"call_37JZSYLZYB536SPQ7QAQLG3J4A","providerId":"toolu_0","tool":"api__shop__listOrders","arguments":"{}"}],"bill":{"usage":{"inputTokens":800,"outputTokens":100,"cacheReadTokens":200,"cacheWriteTokens":0},"cost":1200000,"unknown":true}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d064-763e-bf0e-1517d6c111bc	1	2	1	{"role":"start","callId":"call_37JZSYLZYB536SPQ7QAQLG3J4A","action":"api__shop__listOrders","label":"List orders","input":"{}"}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d064-763e-bf0e-1517d6c111bc	1	3	1	{"role":"result","text":"{\\"orders\\":[{\\"id\\":9007199254740993,\\"status\\":\\"open\\"}]}","callId":"call_37JZSYLZYB536SPQ7QAQLG3J4A","action":"api__shop__listOrders","outcome":"ok"}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d064-763e-bf0e-1517d6c111bc	1	4	1	{"role":"assistant","text":"Hello there.","model":"thinker/deep","bill":{"usage":{"inputTokens":800,"outputTokens":100,"cacheReadTokens":200,"cacheWriteTokens":0},"cost":1200000,"unknown":true}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d069-74a4-8a22-6d585e6d6fc1	1	0	1	{"role" : "user", "text" : "Order tea", "sentAt" : "2027-01-04T14:56:39.018274+00:00", "calls" : null, "page" : "{}", "profile" : {"name":"A User"}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d069-74a4-8a22-6d585e6d6fc1	1	1	1	{"role":"assistant","model":"fake/scripted","calls":[{"id":"call_E73BSBJK57Y6KKJ3ZNMTOZBDCZ","providerId":"api__shop__createOrder:0","tool":"api__shop__createOrder","arguments":"{\\"body\\":{\\"item\\":\\"tea\\"}}"}],"bill":{"usage":{"inputTokens":800,"outputTokens":100,"cacheReadTokens":200,"cacheWriteTokens":0},"cost":3960000}}	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d069-74a4-8a22-6d585e6d6fc1	1	2	1	{"role":"pause","waitingFor":[{"kind":"approval","callId":"call_E73BSBJK57Y6KKJ3ZNMTOZBDCZ","action":"api__shop__createOrder","label":"Place an order","input":"{\\"body\\":{\\"item\\":\\"tea\\"}}"}]}	\N
\.
COPY public.passes (token_hash, kind, account_id, expires_at) FROM stdin;
\\x22bff35bd2ee9e420a0b7fe9de513ddc9e60c077a62b724453d64ffb54c7d89b	setup	\N	2027-01-05 14:56:33.956582+00
\\x12833a506a98c7343f8751a99bd1157286cc3913e1228074551306eff4d91be5	cookie	01a2e133-bce6-7cad-af97-04b6aab51db4	2027-02-03 14:56:34.068802+00
\.
COPY public.providers (workspace_id, id, settings, secrets) FROM stdin;
01a2e133-bcbd-7a26-876b-6ed3ed04c444	fake	{"baseUrl":"http://model.invalid","models":[{"id":"scripted","inputUsd":3,"outputUsd":15,"cacheReadUsd":0.3}]}	\\x019f374b156929d6f06963eb4bff0ce86f8b1d3fa2733ce086a500a466204ef68affee55dd44768cd8a434d092a6532649420a853b0095e27c5d930f7d218c
01a2e133-bcbd-7a26-876b-6ed3ed04c444	thinker	{"protocol":"ANTHROPIC","baseUrl":"http://model.invalid","models":[{"id":"deep","inputUsd":1,"outputUsd":2}]}	\\x01f063d4d5cabcf09e492c940c9e319fed4b1089481565d9b0a630a1ad1a5466d174be63066722be1ab390bb300dad9a73b78bdcbc7df2c78d02
\.
COPY public.replicas (id, lease_ends) FROM stdin;
\.
COPY public.sessions (workspace_id, conversation_id, epoch, profile, page, user_token, token_expires_at, renewed_at) FROM stdin;
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	281684877	{"name":"A User"}	{"route":"/orders"}	\\x018ba495cc2f7c2a32104f9a8a291f9b6ed315711cd8be47e822d74e199b995097fe8422c454eb205875a391ecfd7c96ecc0b166096786bf6510b9280a1f2d0c32cae9895a15fa7aeebe41d25297d5bd71a7325c0f7afe048dbcc9d520d29ccaea3e288482c1f7c14610af319ad8d0410e83cf534e12d1b40844d2b40dca19df4bacb03da3b83d994b791b8c22b82d68a744d4bee9feb19ee7a66eaaf5583193732237e2fd6b17e182fb43c8fb9989554278aa4be0138fb9f78b2b1d37df274649d2f2c77dc551f3b0aebb34e67d	2100-01-01 00:00:00+00	2027-01-04 14:56:34.076688+00
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd5b-765a-a65f-4d8fbc23f575	757576086	{}	{}	\\x0146e0cc33acc9f2cd9bf931a407b7422392321bb6ce1baf895b8994b3f8506de8dc3fb0b75131b6fdfd64aa07689a13246062298427f5564ce9d785ef3091e67c7f1bbba55d1336c236a846faf7ac991e704d15c99e09345ab46a791820f4c7f952044e24605d4063847fa4e8303d370e6ba5c35a6a9dc3a15a766346721687ca53aec0c454201703b88a933408252816da0a389407ed3fbc60a4abcf7ec5aa533feae16149d2a20c85cf10dbf29694ad7010dbffce71d1	2027-01-04 14:56:39+00	2027-01-04 14:56:34.139535+00
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d05d-7ccb-89c0-e269c05c0a31	2133747074	{"name":"A User"}	{}	\\x0119d557c869be8380a0af56f87111f2e486b5618f2f9595914b698b5ff6be2625aa67ffe1bdf7efbbe5ce5f0bd706c68fcf48bb4484c52f94c929f8d0367b5310ace0ab0dff9f814e8275bcc780f8dcdb857eef96dbb9d1468a08f3c5ed233528cbb8f74ea9d9286507f063f8c8b33628056be1df4dc30f14f55fcdc1f24ff4a1b0638b06780aaa1df257171997e3f176bc69aa34146de3fb4b37d936eedc508050ab2c2bee193290d7d1313ad734c5081939ca4a3f8583c5b6ede507a0abc897878aa48ff170d9681109f465f2	2100-01-01 00:00:00+00	2027-01-04 14:56:39.005909+00
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d060-75a2-8b91-777e6a8e4c51	350203199	{}	{}	\N	\N	2027-01-04 14:56:39.008434+00
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d064-763e-bf0e-1517d6c111bc	614335500	{"name":"A User"}	{}	\\x01a65f8b4790f6e2e6d64c9ba4b088d54e54a8b5d4e40f7d15fcbab2775b90763bea093c5ed521e032c6443cf6ca2e8aa0097469c4eef8fb15cc45dc5638a6d2ea045f59b67f542a5965afcbf7c727f4f696d3e5e7c376dbcd6ae0a5a326df2b2c8cf23920d59376f9711e4a49bf63b363eb62994b26253ce3653c07c5cd140057375e9106fd42166040da0916b8df1b5da3405ffd0ce7df7c9a13e85beb44017eedd07de71fe55de6895fec96fd531ec3a72246d0a47f61f8a453725b7bc74e874c301172041c3c090e68d9ac56	2100-01-01 00:00:00+00	2027-01-04 14:56:39.012464+00
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d069-74a4-8a22-6d585e6d6fc1	1850998070	{"name":"A User"}	{}	\\x01d0639a2a6f9c05f2b362ef92048cfc1f13ea069e3df69f4eb0a31cd04c7d5677ba2c8abf9c3bc9c192701a963c3a078a7ad5ca23de8f3c91263e68fc9071efaf3fb5c6ce8528d6a5f94a1f68dd185e75acc7c03f886b05ef5bf589a6bb92562c204290c160cc831b94511691273ec369d55734db0d223b8c6248d165b5aa006e3cb4f02874675f51266e2b2a56cb6bc1ffdabc6f10067b33d54db12617366ad25228e21e056fdaf3321a1ba7fbeba46c148e0c3c602532b8f1f7de0c9fe742d6347479082b11953a6af177a798	2100-01-01 00:00:00+00	2027-01-04 14:56:39.017369+00
\.
COPY public.sources (workspace_id, id, name, version, origin, settings, secrets, document) FROM stdin;
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bcd6-7ded-8c7a-539b81864aef	shop	1	http://api.invalid	{"kind":"OPENAPI","url":"http://api.invalid/openapi.yaml","methods":["GET","POST"],"forwardIdentity":true,"identityHeader":"Authorization","shareWithUsers":false,"shareWithVisitors":false,"showResults":false}	\\x01575297b2d0d74c5d44b76b8b68482a5fcc27440e15e502d4453fd2603111d575637a5f2cc787ebf0da08a79407f298627a316331f53241888a357b366c9b60cd8e9577bd06c19884cbc8ee2466e5e399d818d5b015b67814854889956d32d9	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bcdf-754d-bd48-e963a2db408b	pasted	1	http://api.invalid	{"kind":"OPENAPI","baseUrl":"http://api.invalid","methods":["GET"],"forwardIdentity":true,"identityHeader":"Authorization","shareWithUsers":false,"shareWithVisitors":false,"showResults":false}	\\x014df9dfe1ac8c2425d9c0b2b820a2285d27423244bcfa0a2fe35f61c4adb1b9d40df4ef7f25829d938a7f731940878e1a	\\x6f70656e6170693a20332e302e330a696e666f3a207b207469746c653a2053686f702c2076657273696f6e3a20223122207d0a736572766572733a205b7b2075726c3a202f617069207d5d0a70617468733a0a20202f6f72646572733a0a202020206765743a0a2020202020206f7065726174696f6e49643a206c6973744f72646572730a20202020202073756d6d6172793a204c697374206f72646572730a202020202020706172616d65746572733a0a20202020202020202d207b206e616d653a207374617475732c20696e3a2071756572792c20736368656d613a207b20747970653a20737472696e672c20656e756d3a205b6f70656e2c20736869707065645d207d207d0a20202020202020202d207b206e616d653a206163636f756e742c20696e3a2071756572792c20736368656d613a207b20747970653a20737472696e67207d207d0a202020202020726573706f6e7365733a207b2022323030223a207b206465736372697074696f6e3a20546865206f7264657273207d207d0a20202020706f73743a0a2020202020206f7065726174696f6e49643a206372656174654f726465720a20202020202073756d6d6172793a20506c61636520616e206f726465720a20202020202072657175657374426f64793a0a202020202020202072657175697265643a20747275650a2020202020202020636f6e74656e743a0a202020202020202020206170706c69636174696f6e2f6a736f6e3a0a202020202020202020202020736368656d613a0a2020202020202020202020202020747970653a206f626a6563740a202020202020202020202020202072657175697265643a205b6974656d5d0a202020202020202020202020202070726f706572746965733a207b206974656d3a207b20747970653a20737472696e67207d2c207175616e746974793a207b20747970653a20696e7465676572207d207d0a202020202020726573706f6e7365733a207b2022323031223a207b206465736372697074696f6e3a20546865206f72646572207d207d0a20202f6f72646572732f7b69647d3a0a20202020706172616d65746572733a205b7b206e616d653a2069642c20696e3a20706174682c2072657175697265643a20747275652c20736368656d613a207b20747970653a20696e74656765722c20666f726d61743a20696e743634207d207d5d0a202020206765743a0a2020202020206f7065726174696f6e49643a206765744f726465720a20202020202073756d6d6172793a2047657420616e206f726465720a202020202020726573706f6e7365733a207b2022323030223a207b206465736372697074696f6e3a20546865206f72646572207d207d0a2020202064656c6574653a0a2020202020206f7065726174696f6e49643a2064656c6574654f726465720a20202020202073756d6d6172793a2043616e63656c20616e206f726465720a202020202020726573706f6e7365733a207b2022323034223a207b206465736372697074696f6e3a2043616e63656c6c6564207d207d0a
\.
COPY public.spend (workspace_id, day, account, shard, amount) FROM stdin;
01a2e133-bcbd-7a26-876b-6ed3ed04c444	2027-01-04	tenant acme	15	43560000
01a2e133-bcbd-7a26-876b-6ed3ed04c444	2027-01-04	workspace	15	71452000
01a2e133-bcbd-7a26-876b-6ed3ed04c444	2027-01-04	user acme\tu2	0	3960000
01a2e133-bcbd-7a26-876b-6ed3ed04c444	2027-01-04	visitor visitor_l4lldtua4xy74qmxtxksivtqfh	0	3960000
01a2e133-bcbd-7a26-876b-6ed3ed04c444	2027-01-04	visitors	20	3960000
01a2e133-bcbd-7a26-876b-6ed3ed04c444	2027-01-04	user acme\tu1	0	58458000
01a2e133-bcbd-7a26-876b-6ed3ed04c444	2027-01-04	tenant acme	20	18858000
01a2e133-bcbd-7a26-876b-6ed3ed04c444	2027-01-04	workspace	20	-5074000
\.
COPY public.turns (workspace_id, conversation_id, number, id, client_id, owner, claim, epoch, takeovers, claimed_at, paused_until, stopping, client_actions, message_count, size_before, brief_before, size, brief_size, cost, held, held_on, held_under, ending, ended_at, rating, comment) FROM stdin;
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	6	01a2e133-bd46-7ad6-ab74-b74d08787589	\N	01a2e133-bca5-7472-abf6-e818e8a46daf	01a2e133-bd49-7ac5-8311-7e60ff88a8a7	1	0	2027-01-04 14:56:34.121767+00	\N	f	\N	7	10875	7100	1250	1250	7920000	0	2027-01-04	\N	{"reason":"done"}	2027-01-04 14:56:34.123812+00	\N	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	1	01a2e133-bd1e-75b7-9fa9-c7ca1aa68bd1	first	01a2e133-bca5-7472-abf6-e818e8a46daf	\N	0	0	2027-01-04 14:56:34.078713+00	\N	f	\N	6	0	0	1278	1278	7920000	0	2027-01-04	\N	{"reason":"done"}	2027-01-04 14:56:34.087169+00	down	"Too short."
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	7	01a2e133-bd4c-7953-9314-307016bbd53a	\N	01a2e133-bca5-7472-abf6-e818e8a46daf	\N	0	0	2027-01-04 14:56:34.124695+00	\N	f	\N	1	12125	8350	164	164	0	0	2027-01-04	\N	{"reason":"error","error":{"code":"model_failed","message":"The assistant could not finish its reply. Please try again."},"cause":"fake/scripted: the request was refused (HTTP 400): no"}	2027-01-04 14:56:34.126162+00	\N	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	2	01a2e133-bd2a-7ef3-a6f9-193349ac9a4e	\N	01a2e133-bca5-7472-abf6-e818e8a46daf	01a2e133-bd2e-7b8d-a1df-a9f684f1ffb5	1	0	2027-01-04 14:56:34.094993+00	\N	f	\N	7	1278	1278	1426	1426	7920000	0	2027-01-04	\N	{"reason":"done"}	2027-01-04 14:56:34.098558+00	\N	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	3	01a2e133-bd33-723e-b1fc-e703f26bd0d8	\N	01a2e133-bca5-7472-abf6-e818e8a46daf	01a2e133-bd35-7e54-a6c7-3d1c4872ebbd	1	0	2027-01-04 14:56:34.101986+00	\N	f	\N	6	2704	2704	1254	1254	7920000	0	2027-01-04	\N	{"reason":"done"}	2027-01-04 14:56:34.104198+00	\N	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	8	01a2e133-bd4e-7e32-a350-b71d77df3692	\N	01a2e133-bca5-7472-abf6-e818e8a46daf	\N	0	0	2027-01-04 14:56:34.126988+00	\N	t	\N	2	12289	8514	352	352	8538000	0	2027-01-04	\N	{"reason":"stopped"}	2027-01-04 14:56:34.133682+00	\N	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	4	01a2e133-bd39-755c-80ab-6740722f841d	\N	01a2e133-bca5-7472-abf6-e818e8a46daf	01a2e133-bd3d-7460-a67f-e99948d2243b	1	0	2027-01-04 14:56:34.109334+00	\N	f	\N	6	3958	3958	1326	1326	3960000	0	2027-01-04	\N	{"reason":"error","error":{"code":"outcome_unknown","message":"A change was sent but never confirmed, so it may or may not have been made. Please check before trying again."},"cause":"A change was sent but never confirmed, so it may or may not have been made. Please check before trying again."}	2027-01-04 14:56:34.111184+00	\N	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd5b-765a-a65f-4d8fbc23f575	1	01a2e133-bd5d-7706-ac28-3ba2e16b9ef3	\N	\N	\N	0	0	2027-01-04 14:56:34.14178+00	2027-01-05 14:56:39.004131+00	f	\N	3	0	0	500	500	3960000	0	2027-01-04	\N	\N	\N	\N	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-bd1c-7861-a070-6eaf1b7a9c5d	5	01a2e133-bd3f-7e89-995f-217789f90412	\N	01a2e133-bca5-7472-abf6-e818e8a46daf	01a2e133-bd42-79b5-a800-5c081cfc0233	1	0	2027-01-04 14:56:34.114714+00	\N	f	\N	7	5284	5284	5591	1816	7920000	0	2027-01-04	\N	{"reason":"done"}	2027-01-04 14:56:34.117699+00	\N	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d05d-7ccb-89c0-e269c05c0a31	1	01a2e133-d05e-75ee-9961-53192493deea	\N	01a2e133-bca5-7472-abf6-e818e8a46daf	\N	0	0	2027-01-04 14:56:39.006454+00	\N	f	\N	3	0	0	559	559	0	0	2027-01-04	\N	{"reason":"done"}	2027-01-04 14:56:39.007373+00	\N	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d060-75a2-8b91-777e6a8e4c51	1	01a2e133-d061-7397-aed6-b731a9a1df5d	\N	01a2e133-bca5-7472-abf6-e818e8a46daf	\N	0	0	2027-01-04 14:56:39.009343+00	\N	f	\N	2	0	0	316	316	3960000	0	2027-01-04	\N	{"reason":"done"}	2027-01-04 14:56:39.01042+00	\N	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d064-763e-bf0e-1517d6c111bc	1	01a2e133-d065-7169-a00f-dbe9208e9dd0	\N	01a2e133-bca5-7472-abf6-e818e8a46daf	\N	0	0	2027-01-04 14:56:39.01316+00	\N	f	\N	5	0	0	1143	1143	2400000	0	2027-01-04	\N	{"reason":"done"}	2027-01-04 14:56:39.016408+00	\N	\N
01a2e133-bcbd-7a26-876b-6ed3ed04c444	01a2e133-d069-74a4-8a22-6d585e6d6fc1	1	01a2e133-d06a-72d4-b1ab-b47e9e2dbbad	\N	\N	\N	0	0	2027-01-04 14:56:39.018274+00	2027-01-05 14:56:39.019238+00	f	\N	3	0	0	666	666	3960000	0	2027-01-04	\N	\N	\N	\N	\N
\.
COPY public.unfolded (workspace_id, conversation_id, number, ended_at) FROM stdin;
\.
COPY public.usage (workspace_id, all_tenants, day, tenant, agent_id, model, turns, failed_turns, unpriced_turns, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost) FROM stdin;
01a2e133-bcbd-7a26-876b-6ed3ed04c444	f	2027-01-04	acme	01a2e133-bcbd-7a5b-838d-81d932b06218		2	1	0	0	0	0	0	0
01a2e133-bcbd-7a26-876b-6ed3ed04c444	f	2027-01-04		01a2e133-bcbd-7a5b-838d-81d932b06218	fake/scripted	1	0	0	800	100	200	0	3960000
01a2e133-bcbd-7a26-876b-6ed3ed04c444	t	2027-01-04		01a2e133-bcdc-735b-af11-fa22a55af637	thinker/deep	1	0	1	1600	200	400	0	2400000
01a2e133-bcbd-7a26-876b-6ed3ed04c444	f	2027-01-04	acme	01a2e133-bcdc-735b-af11-fa22a55af637	thinker/deep	1	0	1	1600	200	400	0	2400000
01a2e133-bcbd-7a26-876b-6ed3ed04c444	t	2027-01-04		01a2e133-bcbd-7a5b-838d-81d932b06218	fake/scripted	8	1	1	9600	1200	2400	0	56058000
01a2e133-bcbd-7a26-876b-6ed3ed04c444	f	2027-01-04	acme	01a2e133-bcbd-7a5b-838d-81d932b06218	fake/scripted	7	1	1	8800	1100	2200	0	52098000
01a2e133-bcbd-7a26-876b-6ed3ed04c444	t	2027-01-04		01a2e133-bcbd-7a5b-838d-81d932b06218		2	1	0	0	0	0	0	0
\.
COPY public.workspaces (id, version, publishable_key, settings, secrets, retention_days) FROM stdin;
01a2e133-bcbd-7a26-876b-6ed3ed04c444	9	pk_live_01a2e133bcbd7a26876b6ed3ed04c444_ax3anc4byqsinacjhkupucl2fw	{"name":"Shop","allowedOrigins":["https://app.example.com"],"allowAnonymous":true,"identity":{"tenantClaim":"org"},"limits":{"workspaceUsdPerDay":50}}	\\x0194db03ce85334960877a72a6d784067ed83739b32f5460752f4f3cc1f895a5163017ea9dc14b86a3226b1be5a5ab80bddc6950e8fa5ce206511460aec241f6509eae8a730dd64661671637b47f4612727602c8	\N
\.
SELECT pg_catalog.setval('public.frankie_migration_locks_id_seq', 1, false);
SELECT pg_catalog.setval('public.frankie_migrations_id_seq', 8, true);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_email_key UNIQUE (email);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_pkey PRIMARY KEY (workspace_id, id);
ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_workspace_id_slug_key UNIQUE (workspace_id, slug);
ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT api_tokens_pkey PRIMARY KEY (workspace_id, id);
ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT api_tokens_token_hash_key UNIQUE (token_hash);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (workspace_id, id);
ALTER TABLE ONLY public.conversation_counts
    ADD CONSTRAINT conversation_counts_pkey PRIMARY KEY (workspace_id, agent_id);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (workspace_id, id);
ALTER TABLE ONLY public.digests
    ADD CONSTRAINT digests_pkey PRIMARY KEY (workspace_id, conversation_id);
ALTER TABLE ONLY public.frankie_migration_locks
    ADD CONSTRAINT frankie_migration_locks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.frankie_migration_locks
    ADD CONSTRAINT frankie_migration_locks_table_name_key UNIQUE (table_name);
ALTER TABLE ONLY public.frankie_migrations
    ADD CONSTRAINT frankie_migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.instance
    ADD CONSTRAINT instance_pkey PRIMARY KEY (single);
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT invitations_pkey PRIMARY KEY (workspace_id, id);
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT invitations_token_hash_key UNIQUE (token_hash);
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT invitations_workspace_id_email_key UNIQUE (workspace_id, email);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (workspace_id, account_id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (workspace_id, conversation_id, turn, "position");
ALTER TABLE ONLY public.passes
    ADD CONSTRAINT passes_pkey PRIMARY KEY (token_hash);
ALTER TABLE ONLY public.previews
    ADD CONSTRAINT previews_pkey PRIMARY KEY (workspace_id, conversation_id, id);
ALTER TABLE ONLY public.providers
    ADD CONSTRAINT providers_pkey PRIMARY KEY (workspace_id, id);
ALTER TABLE ONLY public.rates
    ADD CONSTRAINT rates_pkey PRIMARY KEY (workspace_id, key);
ALTER TABLE ONLY public.refusals
    ADD CONSTRAINT refusals_pkey PRIMARY KEY (workspace_id, code, origin);
ALTER TABLE ONLY public.replicas
    ADD CONSTRAINT replicas_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (workspace_id, conversation_id);
ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (workspace_id, id);
ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_workspace_id_name_key UNIQUE (workspace_id, name);
ALTER TABLE ONLY public.spend
    ADD CONSTRAINT spend_pkey PRIMARY KEY (workspace_id, day, account, shard);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (workspace_id, conversation_id, number);
ALTER TABLE ONLY public.unfolded
    ADD CONSTRAINT unfolded_pkey PRIMARY KEY (workspace_id, conversation_id, number);
ALTER TABLE ONLY public.usage
    ADD CONSTRAINT usage_pkey PRIMARY KEY (workspace_id, all_tenants, day, tenant, agent_id, model);
ALTER TABLE ONLY public.watchers
    ADD CONSTRAINT watchers_pkey PRIMARY KEY (replica);
ALTER TABLE ONLY public.workspaces
    ADD CONSTRAINT workspaces_pkey PRIMARY KEY (id);
CREATE INDEX conversations_by_agent ON public.conversations USING btree (workspace_id, agent_id, updated_at, id) WHERE (turn_count > 0);
CREATE INDEX conversations_by_tenant ON public.conversations USING btree (workspace_id, tenant, updated_at, id) WHERE ((turn_count > 0) AND (tenant <> ''::text));
CREATE INDEX conversations_by_time ON public.conversations USING btree (workspace_id, updated_at, id) WHERE (turn_count > 0);
CREATE INDEX conversations_by_user ON public.conversations USING btree (workspace_id, user_id, updated_at, id) WHERE (turn_count > 0);
CREATE INDEX digests_by_term ON public.digests USING gin (terms) WITH (gin_pending_list_limit='2048');
CREATE INDEX digests_by_time ON public.digests USING btree (workspace_id, updated_at, conversation_id);
CREATE INDEX digests_failed ON public.digests USING btree (workspace_id, updated_at, conversation_id) WHERE failed;
CREATE INDEX digests_rated_down ON public.digests USING btree (workspace_id, updated_at, conversation_id) WHERE rated_down;
CREATE INDEX digests_rated_up ON public.digests USING btree (workspace_id, updated_at, conversation_id) WHERE rated_up;
CREATE UNIQUE INDEX frankie_migrations_name_unique ON public.frankie_migrations USING btree (name);
CREATE INDEX members_by_account ON public.members USING btree (account_id);
CREATE INDEX passes_by_account ON public.passes USING btree (account_id);
CREATE INDEX sessions_by_age ON public.sessions USING btree (renewed_at);
CREATE INDEX sessions_by_token_expiry ON public.sessions USING btree (token_expires_at) WHERE (user_token IS NOT NULL);
CREATE UNIQUE INDEX turns_by_client_id ON public.turns USING btree (workspace_id, conversation_id, client_id) WHERE (client_id IS NOT NULL);
CREATE INDEX turns_paused ON public.turns USING btree (paused_until) WHERE (paused_until IS NOT NULL);
CREATE INDEX turns_running ON public.turns USING btree (owner) WHERE ((ending IS NULL) AND (owner IS NOT NULL));
CREATE INDEX turns_stopping ON public.turns USING btree (owner) WHERE ((ending IS NULL) AND stopping);
CREATE TRIGGER conversation_erased AFTER DELETE ON public.conversations FOR EACH ROW EXECUTE FUNCTION public.erase_transcript();
ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT api_tokens_maker_fkey FOREIGN KEY (maker) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT api_tokens_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT api_tokens_workspace_id_maker_token_fkey FOREIGN KEY (workspace_id, maker_token) REFERENCES public.api_tokens(workspace_id, id) ON DELETE CASCADE;
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.conversation_counts
    ADD CONSTRAINT conversation_counts_workspace_id_agent_id_fkey FOREIGN KEY (workspace_id, agent_id) REFERENCES public.agents(workspace_id, id) ON DELETE CASCADE;
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_workspace_id_agent_id_fkey FOREIGN KEY (workspace_id, agent_id) REFERENCES public.agents(workspace_id, id) ON DELETE CASCADE;
ALTER TABLE ONLY public.digests
    ADD CONSTRAINT digests_workspace_id_conversation_id_fkey FOREIGN KEY (workspace_id, conversation_id) REFERENCES public.conversations(workspace_id, id) ON DELETE CASCADE;
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT invitations_maker_fkey FOREIGN KEY (maker) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT invitations_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT invitations_workspace_id_maker_token_fkey FOREIGN KEY (workspace_id, maker_token) REFERENCES public.api_tokens(workspace_id, id) ON DELETE CASCADE;
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.passes
    ADD CONSTRAINT passes_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.providers
    ADD CONSTRAINT providers_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.refusals
    ADD CONSTRAINT refusals_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_workspace_id_conversation_id_fkey FOREIGN KEY (workspace_id, conversation_id) REFERENCES public.conversations(workspace_id, id) ON DELETE CASCADE;
ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.usage
    ADD CONSTRAINT usage_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id) ON DELETE CASCADE;
