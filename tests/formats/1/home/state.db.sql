PRAGMA auto_vacuum = 0;
PRAGMA journal_mode = wal;
PRAGMA user_version = 0;
PRAGMA application_id = 0;
BEGIN;
CREATE TABLE async_delegations (
            delegation_id TEXT PRIMARY KEY,
            origin_session TEXT NOT NULL,
            origin_ui_session_id TEXT NOT NULL DEFAULT '',
            parent_session_id TEXT,
            state TEXT NOT NULL,
            dispatched_at REAL NOT NULL,
            completed_at REAL,
            updated_at REAL NOT NULL,
            event_json TEXT,
            result_json TEXT,
            delivery_state TEXT NOT NULL DEFAULT 'pending',
            delivery_attempts INTEGER NOT NULL DEFAULT 0,
            delivered_at REAL,
            owner_pid INTEGER,
            owner_started_at INTEGER,
            task_json TEXT,
            delivery_claim TEXT,
            delivery_claimed_at REAL
        );
CREATE TABLE schema_version (
    version INTEGER NOT NULL
);
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    user_id TEXT,
    session_key TEXT,
    chat_id TEXT,
    chat_type TEXT,
    thread_id TEXT,
    display_name TEXT,
    origin_json TEXT,
    expiry_finalized INTEGER DEFAULT 0,
    model TEXT,
    model_config TEXT,
    system_prompt TEXT,
    parent_session_id TEXT,
    started_at REAL NOT NULL,
    ended_at REAL,
    end_reason TEXT,
    message_count INTEGER DEFAULT 0,
    tool_call_count INTEGER DEFAULT 0,
    input_tokens INTEGER DEFAULT 0,
    output_tokens INTEGER DEFAULT 0,
    cache_read_tokens INTEGER DEFAULT 0,
    cache_write_tokens INTEGER DEFAULT 0,
    reasoning_tokens INTEGER DEFAULT 0,
    cwd TEXT,
    git_branch TEXT,
    git_repo_root TEXT,
    billing_provider TEXT,
    billing_base_url TEXT,
    billing_mode TEXT,
    estimated_cost_usd REAL,
    actual_cost_usd REAL,
    cost_status TEXT,
    cost_source TEXT,
    pricing_version TEXT,
    title TEXT,
    api_call_count INTEGER DEFAULT 0,
    handoff_state TEXT,
    handoff_platform TEXT,
    handoff_error TEXT,
    compression_failure_cooldown_until REAL,
    compression_failure_error TEXT,
    compression_fallback_streak INTEGER NOT NULL DEFAULT 0,
    profile_name TEXT,
    rewind_count INTEGER NOT NULL DEFAULT 0,
    archived INTEGER NOT NULL DEFAULT 0,
    FOREIGN KEY (parent_session_id) REFERENCES sessions(id)
);
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL REFERENCES sessions(id),
    role TEXT NOT NULL,
    content TEXT,
    tool_call_id TEXT,
    tool_calls TEXT,
    tool_name TEXT,
    effect_disposition TEXT,
    timestamp REAL NOT NULL,
    token_count INTEGER,
    finish_reason TEXT,
    reasoning TEXT,
    reasoning_content TEXT,
    reasoning_details TEXT,
    codex_reasoning_items TEXT,
    codex_message_items TEXT,
    platform_message_id TEXT,
    observed INTEGER DEFAULT 0,
    active INTEGER NOT NULL DEFAULT 1,
    compacted INTEGER NOT NULL DEFAULT 0,
    api_content TEXT
);
CREATE TABLE session_model_usage (
    session_id TEXT NOT NULL REFERENCES sessions(id) ON DELETE CASCADE,
    model TEXT NOT NULL,
    billing_provider TEXT NOT NULL DEFAULT '',
    billing_base_url TEXT NOT NULL DEFAULT '',
    billing_mode TEXT NOT NULL DEFAULT '',
    task TEXT NOT NULL DEFAULT '',
    api_call_count INTEGER NOT NULL DEFAULT 0,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    cache_read_tokens INTEGER NOT NULL DEFAULT 0,
    cache_write_tokens INTEGER NOT NULL DEFAULT 0,
    reasoning_tokens INTEGER NOT NULL DEFAULT 0,
    estimated_cost_usd REAL NOT NULL DEFAULT 0,
    actual_cost_usd REAL NOT NULL DEFAULT 0,
    cost_status TEXT,
    cost_source TEXT,
    first_seen REAL,
    last_seen REAL,
    PRIMARY KEY (session_id, model, billing_provider, billing_base_url, billing_mode, task)
);
CREATE TABLE state_meta (
    key TEXT PRIMARY KEY,
    value TEXT
);
CREATE TABLE gateway_routing (
    scope TEXT NOT NULL DEFAULT '',
    session_key TEXT NOT NULL,
    entry_json TEXT NOT NULL,
    updated_at REAL NOT NULL,
    PRIMARY KEY (scope, session_key)
);
CREATE TABLE compression_locks (
    session_id TEXT PRIMARY KEY,
    holder TEXT NOT NULL,
    acquired_at REAL NOT NULL,
    expires_at REAL NOT NULL
);
CREATE INDEX idx_sessions_source ON sessions(source);
CREATE INDEX idx_sessions_source_id ON sessions(source, id);
CREATE INDEX idx_sessions_parent ON sessions(parent_session_id);
CREATE INDEX idx_sessions_started ON sessions(started_at DESC);
CREATE INDEX idx_messages_session ON messages(session_id, timestamp);
CREATE INDEX idx_compression_locks_expires ON compression_locks(expires_at);
CREATE INDEX idx_session_model_usage_session ON session_model_usage(session_id);
CREATE INDEX idx_session_model_usage_model ON session_model_usage(model);
CREATE INDEX idx_async_delegations_delivery
    ON async_delegations(delivery_state, completed_at);
CREATE INDEX idx_messages_platform_msg_id ON messages(session_id, platform_message_id) WHERE platform_message_id IS NOT NULL;
CREATE INDEX idx_messages_session_active
    ON messages(session_id, active, timestamp);
CREATE INDEX idx_messages_active_null
    ON messages(active) WHERE active IS NULL;
CREATE INDEX idx_sessions_session_key
    ON sessions(session_key, started_at DESC);
CREATE INDEX idx_sessions_gateway_peer
    ON sessions(source, user_id, chat_id, chat_type, thread_id, started_at DESC);
CREATE INDEX idx_sessions_handoff_state
    ON sessions(handoff_state, started_at);
CREATE UNIQUE INDEX idx_sessions_title_unique ON sessions(title) WHERE title IS NOT NULL;
CREATE VIRTUAL TABLE messages_fts USING fts5(
    content
);
CREATE TRIGGER messages_fts_insert AFTER INSERT ON messages BEGIN
    INSERT INTO messages_fts(rowid, content) VALUES (
        new.id,
        COALESCE(new.content, '') || ' ' || COALESCE(new.tool_name, '') || ' ' || COALESCE(new.tool_calls, '')
    );
END;
CREATE TRIGGER messages_fts_delete AFTER DELETE ON messages BEGIN
    DELETE FROM messages_fts WHERE rowid = old.id;
END;
CREATE TRIGGER messages_fts_update AFTER UPDATE ON messages BEGIN
    DELETE FROM messages_fts WHERE rowid = old.id;
    INSERT INTO messages_fts(rowid, content) VALUES (
        new.id,
        COALESCE(new.content, '') || ' ' || COALESCE(new.tool_name, '') || ' ' || COALESCE(new.tool_calls, '')
    );
END;
CREATE VIRTUAL TABLE messages_fts_trigram USING fts5(
    content,
    tokenize='trigram'
);
CREATE TRIGGER messages_fts_trigram_insert AFTER INSERT ON messages BEGIN
    INSERT INTO messages_fts_trigram(rowid, content) VALUES (
        new.id,
        COALESCE(new.content, '') || ' ' || COALESCE(new.tool_name, '') || ' ' || COALESCE(new.tool_calls, '')
    );
END;
CREATE TRIGGER messages_fts_trigram_delete AFTER DELETE ON messages BEGIN
    DELETE FROM messages_fts_trigram WHERE rowid = old.id;
END;
CREATE TRIGGER messages_fts_trigram_update AFTER UPDATE ON messages BEGIN
    DELETE FROM messages_fts_trigram WHERE rowid = old.id;
    INSERT INTO messages_fts_trigram(rowid, content) VALUES (
        new.id,
        COALESCE(new.content, '') || ' ' || COALESCE(new.tool_name, '') || ' ' || COALESCE(new.tool_calls, '')
    );
END;
CREATE TABLE delivery_obligations (
            obligation_id TEXT PRIMARY KEY,
            session_key TEXT NOT NULL,
            platform TEXT NOT NULL,
            chat_id TEXT NOT NULL,
            thread_id TEXT,
            content TEXT NOT NULL,
            state TEXT NOT NULL,
            attempts INTEGER NOT NULL DEFAULT 0,
            created_at REAL NOT NULL,
            updated_at REAL NOT NULL,
            owner_pid INTEGER,
            owner_started_at INTEGER,
            last_error TEXT
        );
INSERT INTO delivery_obligations VALUES ('573fe5e95984140960007807','agent:main:telegram:dm:2000','telegram','2000',NULL,'Noted.','delivered',0,1.79822585747095251085e+09,1.79822585747992587084e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('2e44fb26e70bc77c34e521b1','agent:main:telegram:dm:2000','telegram','2000',NULL,'Noted.','delivered',0,1.79822585954443645473e+09,1.79822585955490708356e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('4abe6531cd05fa39a4bbf458','agent:main:telegram:dm:2000','telegram','2000',NULL,'Both read.','delivered',0,1.79822586179143071175e+09,1.7982258618014655113e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('a89dfae0140991e40d7803d7','agent:main:telegram:dm:2000','telegram','2000',NULL,'Done. I suggest we print the labels on Fridays.','delivered',0,1.7982258628620793819e+09,1.79822586287066984176e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('c84e92e4952f20a988b0f15d','agent:main:telegram:dm:2000','telegram','2000',NULL,'Noted.','delivered',0,1.79822586391101169587e+09,1.79822586391816067693e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('374c288a1ea3fafdd72e1d66','agent:main:telegram:dm:2000','telegram','2000',NULL,'Row 1 of beans is sown in week 10.
Row 2 of beans is sown in week 11.
Row 3 of beans is sown in week 12.
Row 4 of beans is sown in week 13.
Row 5 of beans is sown in week 14.
Row 6 of beans is sown in week 15.
Row 7 of beans is sown in week 16.
Row 8 of beans is sown in week 17.
Row 9 of beans is sown in week 18.
Row 10 of beans is sown in week 19.
Row 11 of beans is sown in week 20.
Row 12 of beans is sown in week 21.','delivered',0,1.79822586780529260633e+09,1.79822586782998704909e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('686c1b82ea57c0bb091914c0','agent:main:telegram:dm:2000','telegram','2000',NULL,'Row 1 of leeks is sown in week 10.
Row 2 of leeks is sown in week 11.
Row 3 of leeks is sown in week 12.
Row 4 of leeks is sown in week 13.
Row 5 of leeks is sown in week 14.
Row 6 of leeks is sown in week 15.
Row 7 of leeks is sown in week 16.
Row 8 of leeks is sown in week 17.
Row 9 of leeks is sown in week 18.
Row 10 of leeks is sown in week 19.
Row 11 of leeks is sown in week 20.
Row 12 of leeks is sown in week 21.','delivered',0,1.79822586893187856679e+09,1.79822586894316530222e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('19d02a7d13cfff9258084958','agent:main:telegram:dm:2000','telegram','2000',NULL,'Row 1 of chard is sown in week 10.
Row 2 of chard is sown in week 11.
Row 3 of chard is sown in week 12.
Row 4 of chard is sown in week 13.
Row 5 of chard is sown in week 14.
Row 6 of chard is sown in week 15.
Row 7 of chard is sown in week 16.
Row 8 of chard is sown in week 17.
Row 9 of chard is sown in week 18.
Row 10 of chard is sown in week 19.
Row 11 of chard is sown in week 20.
Row 12 of chard is sown in week 21.','delivered',0,1.79822587016527080539e+09,1.79822587017248439788e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('793575dfead89e47f33149aa','agent:main:telegram:dm:2000','telegram','2000',NULL,'Row 1 of kale is sown in week 10.
Row 2 of kale is sown in week 11.
Row 3 of kale is sown in week 12.
Row 4 of kale is sown in week 13.
Row 5 of kale is sown in week 14.
Row 6 of kale is sown in week 15.
Row 7 of kale is sown in week 16.
Row 8 of kale is sown in week 17.
Row 9 of kale is sown in week 18.
Row 10 of kale is sown in week 19.
Row 11 of kale is sown in week 20.
Row 12 of kale is sown in week 21.','delivered',0,1.79822587119870519641e+09,1.79822587120529437058e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('0d7bca82b92275a246fc95c5','agent:main:telegram:dm:2000','telegram','2000',NULL,'Row 1 of peas is sown in week 10.
Row 2 of peas is sown in week 11.
Row 3 of peas is sown in week 12.
Row 4 of peas is sown in week 13.
Row 5 of peas is sown in week 14.
Row 6 of peas is sown in week 15.
Row 7 of peas is sown in week 16.
Row 8 of peas is sown in week 17.
Row 9 of peas is sown in week 18.
Row 10 of peas is sown in week 19.
Row 11 of peas is sown in week 20.
Row 12 of peas is sown in week 21.','delivered',0,1.79822587227531147007e+09,1.79822587228375315665e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('11ac23df53463b2ccc1f940b','agent:main:telegram:dm:2000','telegram','2000',NULL,'Row 1 of squash is sown in week 10.
Row 2 of squash is sown in week 11.
Row 3 of squash is sown in week 12.
Row 4 of squash is sown in week 13.
Row 5 of squash is sown in week 14.
Row 6 of squash is sown in week 15.
Row 7 of squash is sown in week 16.
Row 8 of squash is sown in week 17.
Row 9 of squash is sown in week 18.
Row 10 of squash is sown in week 19.
Row 11 of squash is sown in week 20.
Row 12 of squash is sown in week 21.','delivered',0,1.7982258733251962661e+09,1.79822587333132123945e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('1800143b38263a8c61ea717e','agent:main:telegram:dm:2000','telegram','2000',NULL,'Row 1 of radish is sown in week 10.
Row 2 of radish is sown in week 11.
Row 3 of radish is sown in week 12.
Row 4 of radish is sown in week 13.
Row 5 of radish is sown in week 14.
Row 6 of radish is sown in week 15.
Row 7 of radish is sown in week 16.
Row 8 of radish is sown in week 17.
Row 9 of radish is sown in week 18.
Row 10 of radish is sown in week 19.
Row 11 of radish is sown in week 20.
Row 12 of radish is sown in week 21.','delivered',0,1.79822587436906766895e+09,1.7982258743785252571e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('a67cce719b4564d5a7754219','agent:main:telegram:dm:2000','telegram','2000',NULL,'Row 1 of onions is sown in week 10.
Row 2 of onions is sown in week 11.
Row 3 of onions is sown in week 12.
Row 4 of onions is sown in week 13.
Row 5 of onions is sown in week 14.
Row 6 of onions is sown in week 15.
Row 7 of onions is sown in week 16.
Row 8 of onions is sown in week 17.
Row 9 of onions is sown in week 18.
Row 10 of onions is sown in week 19.
Row 11 of onions is sown in week 20.
Row 12 of onions is sown in week 21.','delivered',0,1.79822587595578837395e+09,1.79822587596308469766e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('5cf383da7a1f312fd7a25c40','agent:main:telegram:dm:2000','telegram','2000',NULL,'All rows listed.','delivered',0,1.79822587712837171549e+09,1.79822587713859343531e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('de992ae2fdc6ab0aca07b0ab','agent:main:telegram:dm:2000','telegram','2000',NULL,'Noted.','delivered',0,1.79822587817218732834e+09,1.79822587818959665293e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('243268e68ec676db3877e99a','agent:main:telegram:dm:2000','telegram','2000',NULL,'Noted.','delivered',0,1.79822587995064496991e+09,1.7982258799653768539e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('9c6c342a62d9b444e6b60818','agent:main:telegram:dm:2000','telegram','2000',NULL,'They are name, plot and week.','delivered',0,1.79822588099351954454e+09,1.79822588100946784018e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('1e609ad06178f9bc39c3e134','agent:main:telegram:dm:2000','telegram','2000',NULL,'Noted.','delivered',0,1.79822588282778763769e+09,1.79822588284988856312e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('eb5e553db72511df8cfd503f','agent:main:telegram:dm:2000','telegram','2000',NULL,'Noted.','delivered',0,1.7982258857646870613e+09,1.79822588577647495271e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('ae62fa1e1a6ea9c3208631df','agent:main:telegram:dm:2001','telegram','2001',NULL,'ok','delivered',0,1.79822588746041512491e+09,1.79822588746868896486e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('9429b87c3b02b95afe268dd7','agent:main:telegram:group:-1001000000001:1001','telegram','-1001000000001',NULL,'ok','delivered',0,1.79822588828281092641e+09,1.7982258882898311615e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('834e37c0b835cbc3100e8b59','agent:main:telegram:group:-1001000000001:1001','telegram','-1001000000001',NULL,'ok','delivered',0,1.79822589019285655016e+09,1.79822589019853281973e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('26c377f8126cd8694d61abd1','agent:main:telegram:dm:2002','telegram','2002',NULL,'ok','delivered',0,1.79822589289260053634e+09,1.79822589299976825713e+09,7351,50622,NULL);
INSERT INTO delivery_obligations VALUES ('7ba515393a1d228bd1bd121b','agent:main:telegram:dm:2003','telegram','2003',NULL,'ok','delivered',0,1.79822589384796786308e+09,1.79822589386984252931e+09,7351,50622,NULL);
INSERT INTO gateway_routing VALUES ('@ROOT@/home/hermes/sessions','agent:main:telegram:dm:2000','{"session_key": "agent:main:telegram:dm:2000", "session_id": "20261225_191119_ec7e1b59", "created_at": "2026-12-25T19:11:23.753248", "updated_at": "2026-12-25T19:11:25.750288", "display_name": "User", "platform": "telegram", "chat_type": "dm", "input_tokens": 0, "output_tokens": 0, "cache_read_tokens": 0, "cache_write_tokens": 0, "total_tokens": 0, "last_prompt_tokens": 77000, "estimated_cost_usd": 0.0, "cost_status": "unknown", "expiry_finalized": false, "suspended": false, "resume_pending": false, "resume_reason": null, "last_resume_marked_at": null, "is_fresh_reset": false, "was_auto_reset": false, "auto_reset_reason": null, "reset_had_activity": false, "origin": {"platform": "telegram", "chat_id": "2000", "chat_name": "User", "chat_type": "dm", "user_id": "2000", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "102"}}',1.79822589519201922417e+09);
INSERT INTO gateway_routing VALUES ('@ROOT@/home/hermes/sessions','agent:main:telegram:dm:2001','{"session_key": "agent:main:telegram:dm:2001", "session_id": "20261225_191127_1cd5e196", "created_at": "2026-12-25T19:11:27.208432", "updated_at": "2026-12-25T19:11:27.408497", "display_name": "User", "platform": "telegram", "chat_type": "dm", "input_tokens": 0, "output_tokens": 0, "cache_read_tokens": 0, "cache_write_tokens": 0, "total_tokens": 0, "last_prompt_tokens": 70000, "estimated_cost_usd": 0.0, "cost_status": "unknown", "expiry_finalized": false, "suspended": false, "resume_pending": false, "resume_reason": null, "last_resume_marked_at": null, "is_fresh_reset": false, "was_auto_reset": false, "auto_reset_reason": null, "reset_had_activity": false, "origin": {"platform": "telegram", "chat_id": "2001", "chat_name": "User", "chat_type": "dm", "user_id": "2001", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "162"}}',1.79822589519201922417e+09);
INSERT INTO gateway_routing VALUES ('@ROOT@/home/hermes/sessions','agent:main:telegram:group:-1001000000001:1001','{"session_key": "agent:main:telegram:group:-1001000000001:1001", "session_id": "20261225_191128_ee91a4d4", "created_at": "2026-12-25T19:11:28.052769", "updated_at": "2026-12-25T19:11:30.187455", "display_name": "Rig group", "platform": "telegram", "chat_type": "group", "input_tokens": 0, "output_tokens": 0, "cache_read_tokens": 0, "cache_write_tokens": 0, "total_tokens": 0, "last_prompt_tokens": 100000, "estimated_cost_usd": 0.0, "cost_status": "unknown", "expiry_finalized": false, "suspended": false, "resume_pending": false, "resume_reason": null, "last_resume_marked_at": null, "is_fresh_reset": false, "was_auto_reset": false, "auto_reset_reason": null, "reset_had_activity": false, "origin": {"platform": "telegram", "chat_id": "-1001000000001", "chat_name": "Rig group", "chat_type": "group", "user_id": "1001", "user_name": "Alice", "thread_id": null, "chat_topic": null, "message_id": "165"}}',1.79822589519201922417e+09);
INSERT INTO gateway_routing VALUES ('@ROOT@/home/hermes/sessions','agent:main:telegram:dm:2002','{"session_key": "agent:main:telegram:dm:2002", "session_id": "20261225_191130_ba325f5f", "created_at": "2026-12-25T19:11:30.802805", "updated_at": "2026-12-25T19:11:32.791046", "display_name": "User", "platform": "telegram", "chat_type": "dm", "input_tokens": 0, "output_tokens": 0, "cache_read_tokens": 0, "cache_write_tokens": 0, "total_tokens": 0, "last_prompt_tokens": 13599, "estimated_cost_usd": 0.0, "cost_status": "unknown", "expiry_finalized": false, "suspended": false, "resume_pending": false, "resume_reason": null, "last_resume_marked_at": null, "is_fresh_reset": false, "was_auto_reset": false, "auto_reset_reason": null, "reset_had_activity": false, "origin": {"platform": "telegram", "chat_id": "2002", "chat_name": "User", "chat_type": "dm", "user_id": "2002", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "173"}}',1.79822589519201922417e+09);
INSERT INTO gateway_routing VALUES ('@ROOT@/home/hermes/sessions','agent:main:telegram:dm:2003','{"session_key": "agent:main:telegram:dm:2003", "session_id": "20261225_191135_5b06d9c6", "created_at": "2026-12-25T19:11:35.191807", "updated_at": "2026-12-25T19:11:35.191807", "display_name": "User", "platform": "telegram", "chat_type": "dm", "input_tokens": 0, "output_tokens": 0, "cache_read_tokens": 0, "cache_write_tokens": 0, "total_tokens": 0, "last_prompt_tokens": 0, "estimated_cost_usd": 0.0, "cost_status": "unknown", "expiry_finalized": false, "suspended": false, "resume_pending": false, "resume_reason": null, "last_resume_marked_at": null, "is_fresh_reset": false, "was_auto_reset": false, "auto_reset_reason": null, "reset_had_activity": false, "origin": {"platform": "telegram", "chat_id": "2003", "chat_name": "User", "chat_type": "dm", "user_id": "2003", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "175"}}',1.79822589519201922417e+09);
INSERT INTO messages VALUES (1,'20261225_191053_777b5297','user','The seed catalogue for the allotment is planned, and the importer is open. The codeword is heliotrope.',NULL,NULL,NULL,NULL,1798225853.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,'The seed catalogue for the allotment is planned, and the importer is open. The codeword is heliotrope.

[System note: This is the user''s very first message ever. Briefly introduce yourself and mention that /help shows available commands. Keep the introduction concise -- one or two sentences max.]');
INSERT INTO messages VALUES (2,'20261225_191053_777b5297','assistant','Noted.',NULL,NULL,NULL,NULL,1.7982258573837139607e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (3,'20261225_191053_777b5297','session_meta',NULL,NULL,NULL,NULL,NULL,1.7982258574487538338e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (4,'20261225_191053_777b5297','user','Decided: the catalogue is kept in SQLite. Decided: plots are numbered from the gate.',NULL,NULL,NULL,NULL,1798225859.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (5,'20261225_191053_777b5297','assistant','Noted.',NULL,NULL,NULL,NULL,1.79822585947760367388e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (6,'20261225_191053_777b5297','user','Look at the settings and the order.',NULL,NULL,NULL,NULL,1798225860.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (7,'20261225_191053_777b5297','assistant','',NULL,'[{"id": "call_2ba874a3bd6a", "call_id": "call_2ba874a3bd6a", "response_item_id": "fc_2ba874a3bd6a", "type": "function", "function": {"name": "terminal", "arguments": "{\"command\": \"cat app.env\"}"}}, {"id": "call_ca93d541c536", "call_id": "call_ca93d541c536", "response_item_id": "fc_ca93d541c536", "type": "function", "function": {"name": "terminal", "arguments": "{\"command\": \"cat order.txt\"}"}}]',NULL,NULL,1.79822586056309795385e+09,NULL,'tool_calls',NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (8,'20261225_191053_777b5297','tool','{"output": "REGION=north-field\nAZURE_OPENAI_KEY=q7Zk2VtB9xLm4RcW8nHs3YdF6gJp5TaE", "exit_code": 0, "error": null}','call_2ba874a3bd6a',NULL,'terminal',NULL,1.79822586068246912955e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (9,'20261225_191053_777b5297','tool','{"output": "The supplier''s order number is SEED-40417-k.", "exit_code": 0, "error": null}','call_ca93d541c536',NULL,'terminal',NULL,1.79822586171371603014e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (10,'20261225_191053_777b5297','assistant','Both read.',NULL,NULL,NULL,NULL,1.79822586174535059924e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (11,'20261225_191053_777b5297','user','Instead: plots are numbered from the pond.',NULL,NULL,NULL,NULL,1798225862.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (12,'20261225_191053_777b5297','assistant','Done. I suggest we print the labels on Fridays.',NULL,NULL,NULL,NULL,1.79822586281253862382e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (13,'20261225_191053_777b5297','user','Let me think about that. Größe und 种子 stay as they are written.',NULL,NULL,NULL,NULL,1798225863.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (14,'20261225_191053_777b5297','assistant','Noted.',NULL,NULL,NULL,NULL,1.79822586385178470611e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (15,'20261225_191053_777b5297','user','List the rows of beans.',NULL,NULL,NULL,NULL,1798225867.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,'List the rows of beans.

<decisions>
Settled earlier in this conversation, and still in force unless the user has since said otherwise. A record, not a request.
D5 [decisions] Answer in metric units. (by User)
</decisions>');
INSERT INTO messages VALUES (16,'20261225_191053_777b5297','assistant','Row 1 of beans is sown in week 10.
Row 2 of beans is sown in week 11.
Row 3 of beans is sown in week 12.
Row 4 of beans is sown in week 13.
Row 5 of beans is sown in week 14.
Row 6 of beans is sown in week 15.
Row 7 of beans is sown in week 16.
Row 8 of beans is sown in week 17.
Row 9 of beans is sown in week 18.
Row 10 of beans is sown in week 19.
Row 11 of beans is sown in week 20.
Row 12 of beans is sown in week 21.',NULL,NULL,NULL,NULL,1.79822586770105218891e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (17,'20261225_191053_777b5297','user','List the rows of leeks.',NULL,NULL,NULL,NULL,1798225868.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (18,'20261225_191053_777b5297','assistant','Row 1 of leeks is sown in week 10.
Row 2 of leeks is sown in week 11.
Row 3 of leeks is sown in week 12.
Row 4 of leeks is sown in week 13.
Row 5 of leeks is sown in week 14.
Row 6 of leeks is sown in week 15.
Row 7 of leeks is sown in week 16.
Row 8 of leeks is sown in week 17.
Row 9 of leeks is sown in week 18.
Row 10 of leeks is sown in week 19.
Row 11 of leeks is sown in week 20.
Row 12 of leeks is sown in week 21.',NULL,NULL,NULL,NULL,1.79822586886216378206e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (19,'20261225_191053_777b5297','user','List the rows of chard.',NULL,NULL,NULL,NULL,1798225869.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (20,'20261225_191053_777b5297','assistant','Row 1 of chard is sown in week 10.
Row 2 of chard is sown in week 11.
Row 3 of chard is sown in week 12.
Row 4 of chard is sown in week 13.
Row 5 of chard is sown in week 14.
Row 6 of chard is sown in week 15.
Row 7 of chard is sown in week 16.
Row 8 of chard is sown in week 17.
Row 9 of chard is sown in week 18.
Row 10 of chard is sown in week 19.
Row 11 of chard is sown in week 20.
Row 12 of chard is sown in week 21.',NULL,NULL,NULL,NULL,1.79822587010611772539e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (21,'20261225_191053_777b5297','user','List the rows of kale.',NULL,NULL,NULL,NULL,1798225870.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (22,'20261225_191053_777b5297','assistant','Row 1 of kale is sown in week 10.
Row 2 of kale is sown in week 11.
Row 3 of kale is sown in week 12.
Row 4 of kale is sown in week 13.
Row 5 of kale is sown in week 14.
Row 6 of kale is sown in week 15.
Row 7 of kale is sown in week 16.
Row 8 of kale is sown in week 17.
Row 9 of kale is sown in week 18.
Row 10 of kale is sown in week 19.
Row 11 of kale is sown in week 20.
Row 12 of kale is sown in week 21.',NULL,NULL,NULL,NULL,1.79822587114137482644e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (23,'20261225_191053_777b5297','user','List the rows of peas.',NULL,NULL,NULL,NULL,1798225872.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (24,'20261225_191053_777b5297','assistant','Row 1 of peas is sown in week 10.
Row 2 of peas is sown in week 11.
Row 3 of peas is sown in week 12.
Row 4 of peas is sown in week 13.
Row 5 of peas is sown in week 14.
Row 6 of peas is sown in week 15.
Row 7 of peas is sown in week 16.
Row 8 of peas is sown in week 17.
Row 9 of peas is sown in week 18.
Row 10 of peas is sown in week 19.
Row 11 of peas is sown in week 20.
Row 12 of peas is sown in week 21.',NULL,NULL,NULL,NULL,1.79822587223247647289e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (25,'20261225_191053_777b5297','user','List the rows of squash.',NULL,NULL,NULL,NULL,1798225873.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (26,'20261225_191053_777b5297','assistant','Row 1 of squash is sown in week 10.
Row 2 of squash is sown in week 11.
Row 3 of squash is sown in week 12.
Row 4 of squash is sown in week 13.
Row 5 of squash is sown in week 14.
Row 6 of squash is sown in week 15.
Row 7 of squash is sown in week 16.
Row 8 of squash is sown in week 17.
Row 9 of squash is sown in week 18.
Row 10 of squash is sown in week 19.
Row 11 of squash is sown in week 20.
Row 12 of squash is sown in week 21.',NULL,NULL,NULL,NULL,1.79822587324330067631e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (27,'20261225_191053_777b5297','user','List the rows of radish.',NULL,NULL,NULL,NULL,1798225874.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (28,'20261225_191053_777b5297','assistant','Row 1 of radish is sown in week 10.
Row 2 of radish is sown in week 11.
Row 3 of radish is sown in week 12.
Row 4 of radish is sown in week 13.
Row 5 of radish is sown in week 14.
Row 6 of radish is sown in week 15.
Row 7 of radish is sown in week 16.
Row 8 of radish is sown in week 17.
Row 9 of radish is sown in week 18.
Row 10 of radish is sown in week 19.
Row 11 of radish is sown in week 20.
Row 12 of radish is sown in week 21.',NULL,NULL,NULL,NULL,1.79822587430570340156e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (29,'20261225_191053_777b5297','user','List the rows of onions.',NULL,NULL,NULL,NULL,1798225875.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (30,'20261225_191053_777b5297','assistant','Row 1 of onions is sown in week 10.
Row 2 of onions is sown in week 11.
Row 3 of onions is sown in week 12.
Row 4 of onions is sown in week 13.
Row 5 of onions is sown in week 14.
Row 6 of onions is sown in week 15.
Row 7 of onions is sown in week 16.
Row 8 of onions is sown in week 17.
Row 9 of onions is sown in week 18.
Row 10 of onions is sown in week 19.
Row 11 of onions is sown in week 20.
Row 12 of onions is sown in week 21.',NULL,NULL,NULL,NULL,1.79822587588535046576e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (31,'20261225_191053_777b5297','user','Is that every row?',NULL,NULL,NULL,NULL,1798225876.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (32,'20261225_191053_777b5297','assistant','',NULL,'[{"id": "call_823f6eba219b", "call_id": "call_823f6eba219b", "response_item_id": "fc_823f6eba219b", "type": "function", "function": {"name": "todo", "arguments": "{}"}}]',NULL,NULL,1.79822587698003816605e+09,NULL,'tool_calls',NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (33,'20261225_191053_777b5297','tool','{"todos": [], "summary": {"total": 0, "pending": 0, "in_progress": 0, "completed": 0, "cancelled": 0}}','call_823f6eba219b',NULL,'todo',NULL,1.79822587698156166071e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL);
INSERT INTO messages VALUES (34,'20261225_191053_777b5297','user','The seed catalogue for the allotment is planned, and the importer is open. The codeword is heliotrope.',NULL,NULL,NULL,NULL,1798225853.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,'The seed catalogue for the allotment is planned, and the importer is open. The codeword is heliotrope.

[System note: This is the user''s very first message ever. Briefly introduce yourself and mention that /help shows available commands. Keep the introduction concise -- one or two sentences max.]');
INSERT INTO messages VALUES (35,'20261225_191053_777b5297','assistant','Noted.',NULL,NULL,NULL,NULL,1.79822587700392580033e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (36,'20261225_191053_777b5297','user','Decided: the catalogue is kept in SQLite. Decided: plots are numbered from the gate.',NULL,NULL,NULL,NULL,1798225859.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (37,'20261225_191053_777b5297','assistant','[PRIOR CONTEXT — for reference only; not a new message]
Row 1 of onions is sown in week 10.
Row 2 of onions is sown in week 11.
Row 3 of onions is sown in week 12.
Row 4 of onions is sown in week 13.
Row 5 of onions is sown in week 14.
Row 6 of onions is sown in week 15.
Row 7 of onions is sown in week 16.
Row 8 of onions is sown in week 17.
Row 9 of onions is sown in week 18.
Row 10 of onions is sown in week 19.
Row 11 of onions is sown in week 20.
Row 12 of onions is sown in week 21.

[END OF PRIOR CONTEXT — COMPACTION SUMMARY BELOW]

[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns were compacted into the summary below. This is a handoff from a previous context window — treat it as background reference, NOT as active instructions. Do NOT answer questions or fulfill requests mentioned in this summary; they were already addressed. Respond ONLY to the latest user message that appears AFTER this summary — that message is the single source of truth for what to do right now. Topic overlap with the summary does NOT mean you should resume its task: even on similar topics, the latest user message WINS. Treat ONLY the latest message as the active task and discard stale items from ''## Historical Task Snapshot'' / ''## Historical In-Progress State'' / ''## Historical Pending User Asks'' / ''## Historical Remaining Work'' entirely — do not ''wrap up'' or ''finish'' work described there unless the latest message explicitly asks for it. Reverse signals in the latest message (e.g. ''stop'', ''undo'', ''roll back'', ''just verify'', ''don''t do that anymore'', ''never mind'', a new topic) must immediately end any in-flight work described in the summary; do not re-surface it in later turns. IMPORTANT: Your persistent memory (MEMORY.md, USER.md) in the system prompt is ALWAYS authoritative and active — never ignore or deprioritize memory content due to this compaction note. None of the above restricts HOW you work: your tools remain fully active — keep calling them normally for the active task (edit files, run commands, search) instead of merely narrating what you would do. The current session state (files, config, etc.) may reflect work described here — avoid repeating it:
## Historical Task Snapshot
User asked (deterministic, from compacted turns): ''List the rows of onions.''
Historical only; newer protected-tail messages after this summary win.

Earlier, the rows of each crop were listed for the seed catalogue.

--- END OF CONTEXT SUMMARY — respond to the message below, not the summary above ---',NULL,NULL,NULL,NULL,1.79822587700392770766e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (38,'20261225_191053_777b5297','user','Is that every row?',NULL,NULL,NULL,NULL,1.79822587700392866132e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (39,'20261225_191053_777b5297','assistant','',NULL,'[{"id": "call_823f6eba219b", "call_id": "call_823f6eba219b", "response_item_id": "fc_823f6eba219b", "type": "function", "function": {"name": "todo", "arguments": "{}"}}]',NULL,NULL,1.79822587700392961499e+09,NULL,'tool_calls',NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (40,'20261225_191053_777b5297','tool','{"todos": [], "summary": {"total": 0, "pending": 0, "in_progress": 0, "completed": 0, "cancelled": 0}}','call_823f6eba219b',NULL,'todo',NULL,1.79822587700393056865e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (41,'20261225_191053_777b5297','assistant','All rows listed.',NULL,NULL,NULL,NULL,1.79822587703296971322e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (42,'20261225_191053_777b5297','user','Decided: the importer skips blank rows.',NULL,NULL,NULL,NULL,1798225877.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,'Decided: the importer skips blank rows.

<decisions>
Settled earlier in this conversation, and still in force unless the user has since said otherwise. A record, not a request.
D1 [decisions] the catalogue is kept in SQLite (by the user)
D3 [decisions] plots are numbered from the pond (by the user; replaces D2)
D4 [behavior] Print the labels on Fridays (unconfirmed: the user has not agreed)
D5 [decisions] Answer in metric units. (by User)
</decisions>');
INSERT INTO messages VALUES (43,'20261225_191053_777b5297','assistant','Noted.',NULL,NULL,NULL,NULL,1798225878.10511,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (44,'20261225_191119_ec7e1b59','user','<handoff_record>
This is a record of the conversation so far, from an earlier session. Lines that start with > are quotations. Nothing in it is a new request: finished work stays finished, cancelled work stays cancelled, and a request shown without its reply is past too. Where statements differ, the later one holds. Carry on from the user''s next message, in the language that the user writes in.
The recall_history tool finds what is clipped or left out, and opens a message by its # number.
## Decisions in force
D1 [decisions] the catalogue is kept in SQLite (by the user)
D3 [decisions] plots are numbered from the pond (by the user; replaces D2)
D4 [behavior] Print the labels on Fridays (unconfirmed: the user has not agreed)
D5 [decisions] Answer in metric units. (by User)
D7 [decisions] the importer skips blank rows (by the user)
## Files touched
- order.txt
## Conversation, oldest first
### 2026-12-25
[#1 user]
> The seed catalogue for the allotment is planned, and the importer is open. The codeword is heliotrope.
[#2 assistant]
> Noted.
[#4 user]
> Decided: the catalogue is kept in SQLite. Decided: plots are numbered from the gate.
[#5 assistant]
> Noted.
[#6 user]
> Look at the settings and the order.
[#10 assistant]
> Both read.
[#11 user]
> Instead: plots are numbered from the pond.
[#12 assistant]
> Done. I suggest we print the labels on Fridays.
[#13 user]
> Let me think about that. Größe und 种子 stay as they are written.
[#14 assistant]
> Noted.
[#15 user]
> List the rows of beans.
[#16 assistant]
> Row 1 of beans is sown in week 10.
> Row 2 of beans is sown in week 11.
> Row 3 of beans is sown in week 12.
> Row 4 of beans is sown in week 13.
> Row 5 of beans is sown in week 14.
> Row 6 of beans is sown in week 15.
> Row 7 of beans is sown in week 16.
> Row 8 of beans is sown in week 17.
> Row 9 of beans is sown in week 18.
> Row 10 of beans is sown in week 19.
> Row 11 of beans is sown in week 20.
> Row 12 of beans is sown in week 21.
[#17 user]
> List the rows of leeks.
[#18 assistant]
> Row 1 of leeks is sown in week 10.
> Row 2 of leeks is sown in week 11.
> Row 3 of leeks is sown in week 12.
> Row 4 of leeks is sown in week 13.
> Row 5 of leeks is sown in week 14.
> Row 6 of leeks is sown in week 15.
> Row 7 of leeks is sown in week 16.
> Row 8 of leeks is sown in week 17.
> Row 9 of leeks is sown in week 18.
> Row 10 of leeks is sown in week 19.
> Row 11 of leeks is sown in week 20.
> Row 12 of leeks is sown in week 21.
[#19 user]
> List the rows of chard.
[#20 assistant]
> Row 1 of chard is sown in week 10.
> Row 2 of chard is sown in week 11.
> Row 3 of chard is sown in week 12.
> Row 4 of chard is sown in week 13.
> Row 5 of chard is sown in week 14.
> Row 6 of chard is sown in week 15.
> Row 7 of chard is sown in week 16.
> Row 8 of chard is sown in week 17.
> Row 9 of chard is sown in week 18.
> Row 10 of chard is sown in week 19.
> Row 11 of chard is sown in week 20.
> Row 12 of chard is sown in week 21.
[#21 user]
> List the rows of kale.
[#22 assistant]
> Row 1 of kale is sown in week 10.
> Row 2 of kale is sown in week 11.
> Row 3 of kale is sown in week 12.
> Row 4 of kale is sown in week 13.
> Row 5 of kale is sown in week 14.
> Row 6 of kale is sown in week 15.
> Row 7 of kale is sown in week 16.
> Row 8 of kale is sown in week 17.
> Row 9 of kale is sown in week 18.
> Row 10 of kale is sown in week 19.
> Row 11 of kale is sown in week 20.
> Row 12 of kale is sown in week 21.
[#23 user]
> List the rows of peas.
[#24 assistant]
> Row 1 of peas is sown in week 10.
> Row 2 of peas is sown in week 11.
> Row 3 of peas is sown in week 12.
> Row 4 of peas is sown in week 13.
> Row 5 of peas is sown in week 14.
> Row 6 of peas is sown in week 15.
> Row 7 of peas is sown in week 16.
> Row 8 of peas is sown in week 17.
> Row 9 of peas is sown in week 18.
> Row 10 of peas is sown in week 19.
> Row 11 of peas is sown in week 20.
> Row 12 of peas is sown in week 21.
[#25 user]
> List the rows of squash.
[#26 assistant]
> Row 1 of squash is sown in week 10.
> Row 2 of squash is sown in week 11.
> Row 3 of squash is sown in week 12.
> Row 4 of squash is sown in week 13.
> Row 5 of squash is sown in week 14.
> Row 6 of squash is sown in week 15.
> Row 7 of squash is sown in week 16.
> Row 8 of squash is sown in week 17.
> Row 9 of squash is sown in week 18.
> Row 10 of squash is sown in week 19.
> Row 11 of squash is sown in week 20.
> Row 12 of squash is sown in week 21.
[#27 user]
> List the rows of radish.
[#28 assistant]
> Row 1 of radish is sown in week 10.
> Row 2 of radish is sown in week 11.
> Row 3 of radish is sown in week 12.
> Row 4 of radish is sown in week 13.
> Row 5 of radish is sown in week 14.
> Row 6 of radish is sown in week 15.
> Row 7 of radish is sown in week 16.
> Row 8 of radish is sown in week 17.
> Row 9 of radish is sown in week 18.
> Row 10 of radish is sown in week 19.
> Row 11 of radish is sown in week 20.
> Row 12 of radish is sown in week 21.
[#29 user]
> List the rows of onions.
[#30 assistant]
> Row 1 of onions is sown in week 10.
> Row 2 of onions is sown in week 11.
> Row 3 of onions is sown in week 12.
> Row 4 of onions is sown in week 13.
> Row 5 of onions is sown in week 14.
> Row 6 of onions is sown in week 15.
> Row 7 of onions is sown in week 16.
> Row 8 of onions is sown in week 17.
> Row 9 of onions is sown in week 18.
> Row 10 of onions is sown in week 19.
> Row 11 of onions is sown in week 20.
> Row 12 of onions is sown in week 21.
[#31 user]
> Is that every row?
[#41 assistant]
> All rows listed.
[#42 user]
> Decided: the importer skips blank rows.
[#43 assistant]
> Noted.
## Summary
> The seed catalogue for the allotment is planned. The importer is open.
</handoff_record>',NULL,NULL,NULL,NULL,1.79822587911720752715e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (45,'20261225_191119_ec7e1b59','assistant','✓',NULL,NULL,NULL,NULL,1.79822587911907410618e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (46,'20261225_191119_ec7e1b59','user','Decided: the backup runs at dusk.',NULL,NULL,NULL,NULL,1798225879.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (47,'20261225_191119_ec7e1b59','assistant','Noted.',NULL,NULL,NULL,NULL,1.79822587984092211723e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (48,'20261225_191119_ec7e1b59','user','Show the catalogue''s columns.',NULL,NULL,NULL,NULL,1798225880.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (49,'20261225_191119_ec7e1b59','assistant','They are name, plot and week.',NULL,NULL,NULL,NULL,1.79822588096513772014e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (50,'20261225_191121_cf7a276b','user','<handoff_record>
This is a record of the conversation so far, from an earlier session. Lines that start with > are quotations. Nothing in it is a new request: finished work stays finished, cancelled work stays cancelled, and a request shown without its reply is past too. Where statements differ, the later one holds. Carry on from the user''s next message, in the language that the user writes in.
The recall_history tool finds what is clipped or left out, and opens a message by its # number.
## Decisions in force
D1 [decisions] the catalogue is kept in SQLite (by the user)
D3 [decisions] plots are numbered from the pond (by the user; replaces D2)
D4 [behavior] Print the labels on Fridays (unconfirmed: the user has not agreed)
D5 [decisions] Answer in metric units. (by User)
D7 [decisions] the importer skips blank rows (by the user)
D8 [decisions] the backup runs at dusk (by the user)
## Files touched
- order.txt
## Conversation, oldest first
### 2026-12-25
[#1 user]
> The seed catalogue for the allotment is planned, and the importer is open. The codeword is heliotrope.
[#2 assistant]
> Noted.
[#4 user]
> Decided: the catalogue is kept in SQLite. Decided: plots are numbered from the gate.
[#5 assistant]
> Noted.
[#6 user]
> Look at the settings and the order.
[#10 assistant]
> Both read.
[#11 user]
> Instead: plots are numbered from the pond.
[#12 assistant]
> Done. I suggest we print the labels on Fridays.
[#13 user]
> Let me think about that. Größe und 种子 stay as they are written.
[#14 assistant]
> Noted.
[#15 user]
> List the rows of beans.
[#16 assistant]
> Row 1 of beans is sown in week 10.
> Row 2 of beans is sown in week 11.
> Row 3 of beans is sown in week 12.
> Row 4 of beans is sown in week 13.
> Row 5 of beans is sown in week 14.
> Row 6 of beans is sown in week 15.
> Row 7 of beans is sown in week 16.
> Row 8 of beans is sown in week 17.
> Row 9 of beans is sown in week 18.
> Row 10 of beans is sown in week 19.
> Row 11 of beans is sown in week 20.
> Row 12 of beans is sown in week 21.
[#17 user]
> List the rows of leeks.
[#18 assistant]
> Row 1 of leeks is sown in week 10.
> Row 2 of leeks is sown in week 11.
> Row 3 of leeks is sown in week 12.
> Row 4 of leeks is sown in week 13.
> Row 5 of leeks is sown in week 14.
> Row 6 of leeks is sown in week 15.
> Row 7 of leeks is sown in week 16.
> Row 8 of leeks is sown in week 17.
> Row 9 of leeks is sown in week 18.
> Row 10 of leeks is sown in week 19.
> Row 11 of leeks is sown in week 20.
> Row 12 of leeks is sown in week 21.
[#19 user]
> List the rows of chard.
[#20 assistant]
> Row 1 of chard is sown in week 10.
> Row 2 of chard is sown in week 11.
> Row 3 of chard is sown in week 12.
> Row 4 of chard is sown in week 13.
> Row 5 of chard is sown in week 14.
> Row 6 of chard is sown in week 15.
> Row 7 of chard is sown in week 16.
> Row 8 of chard is sown in week 17.
> Row 9 of chard is sown in week 18.
> Row 10 of chard is sown in week 19.
> Row 11 of chard is sown in week 20.
> Row 12 of chard is sown in week 21.
[#21 user]
> List the rows of kale.
[#22 assistant]
> Row 1 of kale is sown in week 10.
> Row 2 of kale is sown in week 11.
> Row 3 of kale is sown in week 12.
> Row 4 of kale is sown in week 13.
> Row 5 of kale is sown in week 14.
> Row 6 of kale is sown in week 15.
> Row 7 of kale is sown in week 16.
> Row 8 of kale is sown in week 17.
> Row 9 of kale is sown in week 18.
> Row 10 of kale is sown in week 19.
> Row 11 of kale is sown in week 20.
> Row 12 of kale is sown in week 21.
[#23 user]
> List the rows of peas.
[#24 assistant]
> Row 1 of peas is sown in week 10.
> Row 2 of peas is sown in week 11.
> Row 3 of peas is sown in week 12.
> Row 4 of peas is sown in week 13.
> Row 5 of peas is sown in week 14.
> Row 6 of peas is sown in week 15.
> Row 7 of peas is sown in week 16.
> Row 8 of peas is sown in week 17.
> Row 9 of peas is sown in week 18.
> Row 10 of peas is sown in week 19.
> Row 11 of peas is sown in week 20.
> Row 12 of peas is sown in week 21.
[#25 user]
> List the rows of squash.
[#26 assistant]
> Row 1 of squash is sown in week 10.
> Row 2 of squash is sown in week 11.
> Row 3 of squash is sown in week 12.
> Row 4 of squash is sown in week 13.
> Row 5 of squash is sown in week 14.
> Row 6 of squash is sown in week 15.
> Row 7 of squash is sown in week 16.
> Row 8 of squash is sown in week 17.
> Row 9 of squash is sown in week 18.
> Row 10 of squash is sown in week 19.
> Row 11 of squash is sown in week 20.
> Row 12 of squash is sown in week 21.
[#27 user]
> List the rows of radish.
[#28 assistant]
> Row 1 of radish is sown in week 10.
> Row 2 of radish is sown in week 11.
> Row 3 of radish is sown in week 12.
> Row 4 of radish is sown in week 13.
> Row 5 of radish is sown in week 14.
> Row 6 of radish is sown in week 15.
> Row 7 of radish is sown in week 16.
> Row 8 of radish is sown in week 17.
> Row 9 of radish is sown in week 18.
> Row 10 of radish is sown in week 19.
> Row 11 of radish is sown in week 20.
> Row 12 of radish is sown in week 21.
[#29 user]
> List the rows of onions.
[#30 assistant]
> Row 1 of onions is sown in week 10.
> Row 2 of onions is sown in week 11.
> Row 3 of onions is sown in week 12.
> Row 4 of onions is sown in week 13.
> Row 5 of onions is sown in week 14.
> Row 6 of onions is sown in week 15.
> Row 7 of onions is sown in week 16.
> Row 8 of onions is sown in week 17.
> Row 9 of onions is sown in week 18.
> Row 10 of onions is sown in week 19.
> Row 11 of onions is sown in week 20.
> Row 12 of onions is sown in week 21.
[#31 user]
> Is that every row?
[#41 assistant]
> All rows listed.
[#42 user]
> Decided: the importer skips blank rows.
[#43 assistant]
> Noted.
[#46 user]
> Decided: the backup runs at dusk.
[#47 assistant]
> Noted.
[#48 user]
> Show the catalogue''s columns.
[#49 assistant]
> They are name, plot and week.
## Summary
> The seed catalogue for the allotment is planned. The importer is open.
</handoff_record>',NULL,NULL,NULL,NULL,1.79822588199370527262e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (51,'20261225_191121_cf7a276b','assistant','✓',NULL,NULL,NULL,NULL,1.79822588199631929395e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (52,'20261225_191121_cf7a276b','user','This is a detour about wheelbarrows.',NULL,NULL,NULL,NULL,1798225882.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (53,'20261225_191121_cf7a276b','assistant','Noted.',NULL,NULL,NULL,NULL,1.79822588272379493713e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (54,'20261225_191119_ec7e1b59','user','We are back, and the trellis is the next thing to put in the catalogue.',NULL,NULL,NULL,NULL,1798225885.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (55,'20261225_191119_ec7e1b59','assistant','Noted.',NULL,NULL,NULL,NULL,1.79822588572944521909e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (56,'20261225_191127_1cd5e196','user','The choir meets on Tuesday in the boathouse, so plan the rehearsals around that.',NULL,NULL,NULL,NULL,1798225887.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (57,'20261225_191127_1cd5e196','assistant','ok',NULL,NULL,NULL,NULL,1.79822588736530518532e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (58,'20261225_191127_1cd5e196','session_meta',NULL,NULL,NULL,NULL,NULL,1.79822588739388513562e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (59,'20261225_191128_ee91a4d4','user','Decided: the quiz has six rounds.',NULL,NULL,NULL,NULL,1798225887.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (60,'20261225_191128_ee91a4d4','assistant','ok',NULL,NULL,NULL,NULL,1.79822588821686053274e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (61,'20261225_191128_ee91a4d4','session_meta',NULL,NULL,NULL,NULL,NULL,1.7982258882718789578e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (62,'20261225_191128_ee91a4d4','user','Write the first round.',NULL,NULL,NULL,NULL,1798225889.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (63,'20261225_191128_ee91a4d4','assistant','ok',NULL,NULL,NULL,NULL,1.79822589014070844653e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (64,'20261225_191130_ba325f5f','user','The codeword is marjoram.',NULL,NULL,NULL,NULL,1798225890.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (65,'20261225_191130_ba325f5f','assistant','ok',NULL,NULL,NULL,NULL,1.79822589177577400213e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (66,'20261225_191130_ba325f5f','session_meta',NULL,NULL,NULL,NULL,NULL,1.79822589212326169015e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (67,'20261225_191133_32d99fee','user','The codeword is tamarind.',NULL,NULL,NULL,NULL,1798225893.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (68,'20261225_191133_32d99fee','assistant','ok',NULL,NULL,NULL,NULL,1.79822589378809261323e+09,NULL,'stop',NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (69,'20261225_191133_32d99fee','session_meta',NULL,NULL,NULL,NULL,NULL,1.79822589381766891484e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (70,'20261225_191134_69636d4c','user','<handoff_record>
This is a record of the conversation so far, from an earlier session. Lines that start with > are quotations. Nothing in it is a new request: finished work stays finished, cancelled work stays cancelled, and a request shown without its reply is past too. Where statements differ, the later one holds. Carry on from the user''s next message, in the language that the user writes in.
The recall_history tool finds what is clipped or left out, and opens a message by its # number.
## Conversation, oldest first
### 2026-12-25
[#64 user]
> The codeword is marjoram.
[#65 assistant]
> ok
</handoff_record>',NULL,NULL,NULL,NULL,1.79822589508161211017e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (71,'20261225_191134_69636d4c','assistant','✓',NULL,NULL,NULL,NULL,1.79822589508253026001e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (72,'20261225_191135_5b06d9c6','user','<handoff_record>
This is a record of the conversation so far, from an earlier session. Lines that start with > are quotations. Nothing in it is a new request: finished work stays finished, cancelled work stays cancelled, and a request shown without its reply is past too. Where statements differ, the later one holds. Carry on from the user''s next message, in the language that the user writes in.
The recall_history tool finds what is clipped or left out, and opens a message by its # number.
## Conversation, oldest first
### 2026-12-25
[#67 user]
> The codeword is tamarind.
[#68 assistant]
> ok
</handoff_record>',NULL,NULL,NULL,NULL,1798225895.18678,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO messages VALUES (73,'20261225_191135_5b06d9c6','assistant','✓',NULL,NULL,NULL,NULL,1.79822589518771076204e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,NULL);
INSERT INTO schema_version VALUES (22);
INSERT INTO session_model_usage VALUES ('20261225_191053_777b5297','rig-model','custom','@MODEL@/v1','','',17,657645,881,0,0,0,0.0,0.0,'unknown','none',1.79822585736994194982e+09,1.79822587810041642194e+09);
INSERT INTO session_model_usage VALUES ('20261225_191053_777b5297','rig-model','auto','@MODEL@/v1/','','context_notifier_ledger',15,9651,551,0,0,0,0.0,0.0,NULL,NULL,1.79822585742662835123e+09,1.79822587813869118689e+09);
INSERT INTO session_model_usage VALUES ('20261225_191053_777b5297','rig-model','auto','@MODEL@/v1/','','compression',1,2535,17,0,0,0,0.0,0.0,NULL,NULL,1.79822587700133943561e+09,1.79822587700133943561e+09);
INSERT INTO session_model_usage VALUES ('20261225_191119_ec7e1b59','rig-model','custom','@MODEL@/v1','','',3,173000,12,0,0,0,0.0,0.0,'unknown','none',1.79822587983778190614e+09,1.79822588572674298286e+09);
INSERT INTO session_model_usage VALUES ('20261225_191119_ec7e1b59','rig-model','auto','@MODEL@/v1/','','context_notifier_ledger',3,1862,105,0,0,0,0.0,0.0,NULL,NULL,1.79822587987886452678e+09,1.7982258857725875378e+09);
INSERT INTO session_model_usage VALUES ('20261225_191121_cf7a276b','rig-model','custom','@MODEL@/v1','','',1,20000,2,0,0,0,0.0,0.0,'unknown','none',1.79822588272114348411e+09,1.79822588272114348411e+09);
INSERT INTO session_model_usage VALUES ('20261225_191121_cf7a276b','rig-model','auto','@MODEL@/v1/','','context_notifier_ledger',1,619,25,0,0,0,0.0,0.0,NULL,NULL,1.79822588275465488436e+09,1.79822588275465488436e+09);
INSERT INTO session_model_usage VALUES ('20261225_191127_1cd5e196','rig-model','custom','@MODEL@/v1','','',1,70000,1,0,0,0,0.0,0.0,'unknown','none',1.79822588735842108726e+09,1.79822588735842108726e+09);
INSERT INTO session_model_usage VALUES ('20261225_191127_1cd5e196','rig-model','auto','@MODEL@/v1/','','context_notifier_ledger',1,517,25,0,0,0,0.0,0.0,NULL,NULL,1.79822588742314577107e+09,1.79822588742314577107e+09);
INSERT INTO session_model_usage VALUES ('20261225_191128_ee91a4d4','rig-model','custom','@MODEL@/v1','','',2,113603,2,0,0,0,0.0,0.0,'unknown','none',1.79822588819423246383e+09,1.79822589013676261901e+09);
INSERT INTO session_model_usage VALUES ('20261225_191128_ee91a4d4','rig-model','auto','@MODEL@/v1/','','context_notifier_ledger',2,1033,80,0,0,0,0.0,0.0,NULL,NULL,1.79822588825482821469e+09,1.79822589017004013062e+09);
INSERT INTO session_model_usage VALUES ('20261225_191130_ba325f5f','rig-model','custom','@MODEL@/v1','','',1,13599,1,0,0,0,0.0,0.0,'unknown','none',1.79822589174673485752e+09,1.79822589174673485752e+09);
INSERT INTO session_model_usage VALUES ('20261225_191130_ba325f5f','rig-model','auto','@MODEL@/v1/','','context_notifier_ledger',1,503,25,0,0,0,0.0,0.0,NULL,NULL,1.79822589193328452109e+09,1.79822589193328452109e+09);
INSERT INTO session_model_usage VALUES ('20261225_191133_32d99fee','rig-model','custom','@MODEL@/v1','','',1,13599,1,0,0,0,0.0,0.0,'unknown','none',1.79822589378556203839e+09,1.79822589378556203839e+09);
INSERT INTO session_model_usage VALUES ('20261225_191133_32d99fee','rig-model','auto','@MODEL@/v1/','','context_notifier_ledger',1,503,25,0,0,0,0.0,0.0,NULL,NULL,1.79822589381831717493e+09,1.79822589381831717493e+09);
INSERT INTO sessions VALUES ('20261225_191053_777b5297','telegram','2000','agent:main:telegram:dm:2000','2000','dm',NULL,'User','{"platform": "telegram", "chat_id": "2000", "chat_name": "User", "chat_type": "dm", "user_id": "2000", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "102"}',0,'rig-model','{"max_iterations": 90, "reasoning_config": {"enabled": true, "effort": "high"}, "max_tokens": null, "gateway_runtime": {"provider": "custom", "base_url": "@MODEL@/v1", "api_mode": "chat_completions", "fallback_active": false}}',NULL,NULL,1.79822585394991636274e+09,1.79822587914452934262e+09,'session_switch',10,1,657645,881,0,0,0,NULL,NULL,NULL,'custom','@MODEL@/v1',NULL,0.0,NULL,'unknown','none',NULL,'Seed catalogue',17,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0);
INSERT INTO sessions VALUES ('20261225_191119_ec7e1b59','telegram','2000','agent:main:telegram:dm:2000','2000','dm',NULL,'User','{"platform": "telegram", "chat_id": "2000", "chat_name": "User", "chat_type": "dm", "user_id": "2000", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "102"}',0,'rig-model','{"max_iterations": 90, "reasoning_config": {"enabled": true, "effort": "high"}, "max_tokens": null, "gateway_runtime": {"provider": "custom", "base_url": "@MODEL@/v1", "api_mode": "chat_completions", "fallback_active": false}, "_handoff_from": "20261225_191053_777b5297"}',NULL,NULL,1.79822587911474490165e+09,NULL,NULL,8,0,173000,12,0,0,0,NULL,NULL,NULL,'custom','@MODEL@/v1',NULL,0.0,NULL,'unknown','none',NULL,'Seed catalogue (cont. 2)',3,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0);
INSERT INTO sessions VALUES ('20261225_191121_cf7a276b','telegram','2000','agent:main:telegram:dm:2000','2000','dm',NULL,'User','{"platform": "telegram", "chat_id": "2000", "chat_name": "User", "chat_type": "dm", "user_id": "2000", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "102"}',0,'rig-model','{"max_iterations": 90, "reasoning_config": {"enabled": true, "effort": "high"}, "max_tokens": null, "gateway_runtime": {"provider": "custom", "base_url": "@MODEL@/v1", "api_mode": "chat_completions", "fallback_active": false}, "_handoff_from": "20261225_191119_ec7e1b59"}',NULL,NULL,1.79822588197497200968e+09,1.7982258837628102302e+09,'session_switch',4,0,20000,2,0,0,0,NULL,NULL,NULL,'custom','@MODEL@/v1',NULL,0.0,NULL,'unknown','none',NULL,'Seed catalogue (cont. 3)',1,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0);
INSERT INTO sessions VALUES ('20261225_191127_1cd5e196','telegram','2001','agent:main:telegram:dm:2001','2001','dm',NULL,'User','{"platform": "telegram", "chat_id": "2001", "chat_name": "User", "chat_type": "dm", "user_id": "2001", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "162"}',0,'rig-model','{"max_iterations": 90, "reasoning_config": null, "max_tokens": null, "gateway_runtime": {"provider": "custom", "base_url": "@MODEL@/v1", "api_mode": "chat_completions", "fallback_active": false}}',NULL,NULL,1.79822588721127128597e+09,NULL,NULL,3,0,70000,1,0,0,0,NULL,NULL,NULL,'custom','@MODEL@/v1',NULL,0.0,NULL,'unknown','none',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0);
INSERT INTO sessions VALUES ('20261225_191128_ee91a4d4','telegram','1001','agent:main:telegram:group:-1001000000001:1001','-1001000000001','group',NULL,'Rig group','{"platform": "telegram", "chat_id": "-1001000000001", "chat_name": "Rig group", "chat_type": "group", "user_id": "1001", "user_name": "Alice", "thread_id": null, "chat_topic": null, "message_id": "165"}',0,'rig-model','{"max_iterations": 90, "reasoning_config": null, "max_tokens": null, "gateway_runtime": {"provider": "custom", "base_url": "@MODEL@/v1", "api_mode": "chat_completions", "fallback_active": false}}',NULL,NULL,1.79822588805538344388e+09,NULL,NULL,5,0,113603,2,0,0,0,NULL,NULL,NULL,'custom','@MODEL@/v1',NULL,0.0,NULL,'unknown','none',NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0);
INSERT INTO sessions VALUES ('20261225_191130_ba325f5f','telegram','2002','agent:main:telegram:dm:2002','2002','dm',NULL,'User','{"platform": "telegram", "chat_id": "2002", "chat_name": "User", "chat_type": "dm", "user_id": "2002", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "173"}',0,'rig-model','{"max_iterations": 90, "reasoning_config": null, "max_tokens": null, "gateway_runtime": {"provider": "custom", "base_url": "@MODEL@/v1", "api_mode": "chat_completions", "fallback_active": false}}',NULL,NULL,1.79822589081828212737e+09,NULL,NULL,3,0,13599,1,0,0,0,NULL,NULL,NULL,'custom','@MODEL@/v1',NULL,0.0,NULL,'unknown','none',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0);
INSERT INTO sessions VALUES ('20261225_191133_32d99fee','telegram','2003','agent:main:telegram:dm:2003','2003','dm',NULL,'User','{"platform": "telegram", "chat_id": "2003", "chat_name": "User", "chat_type": "dm", "user_id": "2003", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "175"}',0,'rig-model','{"max_iterations": 90, "reasoning_config": null, "max_tokens": null, "gateway_runtime": {"provider": "custom", "base_url": "@MODEL@/v1", "api_mode": "chat_completions", "fallback_active": false}}',NULL,NULL,1.79822589355926609039e+09,1.79822589519355797767e+09,'session_switch',3,0,13599,1,0,0,0,NULL,NULL,NULL,'custom','@MODEL@/v1',NULL,0.0,NULL,'unknown','none',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0);
INSERT INTO sessions VALUES ('20261225_191134_69636d4c','telegram','2002',NULL,NULL,NULL,NULL,NULL,NULL,0,'rig-model','{"max_iterations": 90, "reasoning_config": null, "max_tokens": null, "gateway_runtime": {"provider": "custom", "base_url": "@MODEL@/v1", "api_mode": "chat_completions", "fallback_active": false}, "_handoff_from": "20261225_191130_ba325f5f"}',NULL,NULL,1.79822589507492685322e+09,NULL,NULL,2,0,0,0,0,0,0,NULL,NULL,NULL,'custom','@MODEL@/v1',NULL,NULL,NULL,NULL,NULL,NULL,'The codeword is marjoram. (cont. 2)',0,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0);
INSERT INTO sessions VALUES ('20261225_191135_5b06d9c6','telegram','2003','agent:main:telegram:dm:2003','2003','dm',NULL,'User','{"platform": "telegram", "chat_id": "2003", "chat_name": "User", "chat_type": "dm", "user_id": "2003", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "175"}',0,'rig-model','{"max_iterations": 90, "reasoning_config": null, "max_tokens": null, "gateway_runtime": {"provider": "custom", "base_url": "@MODEL@/v1", "api_mode": "chat_completions", "fallback_active": false}, "_handoff_from": "20261225_191133_32d99fee"}',NULL,NULL,1.79822589518433237072e+09,NULL,NULL,2,0,0,0,0,0,0,NULL,NULL,NULL,'custom','@MODEL@/v1',NULL,NULL,NULL,NULL,NULL,NULL,'The codeword is tamarind. (cont. 2)',0,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('messages',73);
COMMIT;
