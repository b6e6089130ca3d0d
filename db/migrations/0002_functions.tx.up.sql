-- These functions make each of a turn's commits one round trip. They lock and count, and are safe
-- to call again after a lost reply. A single statement would not do: after waiting for a lock it
-- would miss the rows that the lock's holder committed. Every statement in them goes by a key, so it is
-- planned once, and not as a scan even if its table is then nearly empty.

-- Counts a request in a one-minute window. Returns 0 if it is within the limit, else the seconds to wait.
CREATE FUNCTION count_hit(p_workspace uuid, p_key text, p_limit integer) RETURNS integer
LANGUAGE plpgsql AS $$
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

-- In the next two functions, a turn adds p_cost to every account, gives back p_held to those that had
-- a budget in p_held_under, and holds p_hold in those that have one now. A negative budget is none.
-- Accounts go from the narrowest to the widest, so that locks are always taken in one order.

-- Returns the position of the first account whose budget cannot cover that, or 0.
CREATE FUNCTION exhausted_account(
    p_workspace uuid, p_day date, p_accounts text[], p_budgets bigint[], p_cost bigint, p_held bigint, p_held_under bigint[], p_hold bigint
) RETURNS integer LANGUAGE plpgsql AS $$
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

-- Counts it, and returns p_hold.
CREATE FUNCTION add_spend(
    p_workspace uuid, p_day date, p_accounts text[], p_budgets bigint[], p_shards integer[],
    p_cost bigint, p_held bigint, p_held_under bigint[], p_hold bigint
) RETURNS bigint LANGUAGE plpgsql AS $$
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

-- Returns, as a JSON array, a turn's messages after at most p_room bytes of the earlier ones. Past
-- that size, half the room goes to the newest turns, whole, and half to older ones in brief. The
-- cuts move a quarter of the room at a time, so that prompts keep their prefix between moves.
CREATE FUNCTION read_transcript(p_workspace uuid, p_conversation uuid, p_turn integer, p_size_before bigint, p_room bigint) RETURNS json
LANGUAGE plpgsql STABLE AS $$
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

-- Stores a turn and its user's message, unless status names a reason not to. detail is a turn's
-- number, the seconds to wait, or the position of the exhausted account. The first step's hold is
-- p_hold, and p_hold_per_byte for the history. With no p_hold, the turn calls no model.
CREATE FUNCTION begin_turn(
    p_workspace uuid, p_conversation uuid, p_session integer, p_version bigint,
    p_turn uuid, p_client_id text, p_owner uuid, p_needs_token boolean,
    p_title text, p_format integer, p_text json, p_page text, p_calls json, p_client_actions text, p_room bigint,
    p_rate_key text, p_rate_limit integer,
    p_accounts text[], p_budgets bigint[], p_shards integer[], p_hold bigint, p_hold_per_byte bigint,
    OUT status text, OUT detail integer, OUT kept_token bytea, OUT kept_until timestamptz, OUT transcript json
) LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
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

-- Appends messages to a turn and settles its cost so far. Then it ends the turn with p_ending, pauses it
-- for p_pause, or holds p_hold for its next step. With p_version, it stores nothing unless that is still the
-- workspace's version. p_briefs has a message in brief, or NULL, for each. The sizes are those of them all.
CREATE FUNCTION commit_turn(
    p_workspace uuid, p_conversation uuid, p_number integer, p_epoch integer, p_version bigint,
    p_format integer, p_first integer, p_messages json[], p_briefs json[], p_size bigint, p_brief_size bigint,
    p_ending json, p_pause interval,
    p_accounts text[], p_budgets bigint[], p_shards integer[], p_cost bigint, p_hold bigint
) RETURNS text LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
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

-- Stores the answers to a paused turn and gives it to a replica, if it is still at p_epoch.
CREATE FUNCTION resume_turn(
    p_workspace uuid, p_conversation uuid, p_number integer, p_epoch integer, p_owner uuid, p_claim uuid,
    p_needs_token boolean, p_format integer, p_answers json
) RETURNS text LANGUAGE plpgsql AS $$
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

-- Renews a replica's lease, stores its previews and what it watches, and returns its news.
CREATE FUNCTION sync_replica(
    p_replica uuid, p_lease interval, p_workspaces uuid[], p_versions bigint[],
    p_watched_workspaces uuid[], p_watched_conversations uuid[], p_watched_after bigint[],
    p_preview_workspaces uuid[], p_preview_conversations uuid[], p_preview_turns integer[], p_previews json
) RETURNS TABLE (kind text, workspace uuid, conversation uuid, detail bigint, preview json) LANGUAGE plpgsql AS $$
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
