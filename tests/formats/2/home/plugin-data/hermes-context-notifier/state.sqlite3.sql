PRAGMA auto_vacuum = 0;
PRAGMA journal_mode = wal;
PRAGMA user_version = 6;
PRAGMA application_id = 0;
BEGIN;
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE journal (
        id INTEGER PRIMARY KEY AUTOINCREMENT, conversation TEXT NOT NULL, parent TEXT NOT NULL, child TEXT NOT NULL,
        step TEXT NOT NULL, details TEXT NOT NULL
    );
CREATE TABLE decisions (
        id INTEGER PRIMARY KEY, chain TEXT NOT NULL, number INTEGER NOT NULL, session_id TEXT NOT NULL,
        message_id INTEGER NOT NULL, category TEXT NOT NULL, sentence TEXT NOT NULL, detail TEXT NOT NULL,
        who TEXT NOT NULL, quote TEXT NOT NULL, confirmed INTEGER NOT NULL, replaces INTEGER,
        forgotten INTEGER NOT NULL, made_at REAL NOT NULL, source BLOB, UNIQUE (chain, number)
    );
CREATE INDEX decisions_by_session ON decisions (session_id);
CREATE TABLE extracted (session_id TEXT, digest BLOB, summary_id INTEGER DEFAULT 0, PRIMARY KEY (session_id, digest)) WITHOUT ROWID;
CREATE VIRTUAL TABLE recall_index USING fts5(terms, content='', detail=none, columnsize=0, tokenize=ascii);
CREATE VIRTUAL TABLE recall_terms USING fts5vocab(recall_index, instance);
CREATE TABLE usage_readings (
        session_id TEXT PRIMARY KEY, used INTEGER, used_at TEXT, overhead INTEGER, "window" INTEGER, wall INTEGER,
        compacts INTEGER, model TEXT, effort TEXT
    );
CREATE TABLE ledger_progress (
        session_id TEXT PRIMARY KEY, summary_told TEXT, topic_changed_at REAL, extracted_to INTEGER,
        calls INTEGER, tokens INTEGER, failures INTEGER, retry_at REAL
    , skipped INTEGER DEFAULT 0, waiting INTEGER DEFAULT 0, claim TEXT DEFAULT '', step INTEGER DEFAULT 0, due_to INTEGER DEFAULT 0, endpoint TEXT DEFAULT '', first_row INTEGER DEFAULT -1, inherited INTEGER DEFAULT 1);
CREATE TABLE notice_state (key TEXT PRIMARY KEY, mode TEXT, auto INTEGER, cycle TEXT, compaction TEXT, offers TEXT DEFAULT '');
CREATE TABLE auto_handoff (session_id TEXT PRIMARY KEY, ruled_out INTEGER);
CREATE TABLE kept_efforts (key TEXT PRIMARY KEY, effort TEXT);
CREATE TABLE seen_commands (conversation TEXT, message_id TEXT, verb TEXT);
CREATE TABLE moved_todos (session_id TEXT PRIMARY KEY, todos TEXT, after_row INTEGER);
CREATE TABLE held_messages (
        id TEXT PRIMARY KEY, conversation TEXT, run TEXT, address TEXT, text TEXT, quoted_text TEXT,
        can_redeliver INTEGER, held_at REAL
    );
CREATE TABLE sessions (id TEXT PRIMARY KEY, conversation TEXT, previous TEXT, began TEXT, updated_at REAL);
CREATE INDEX sessions_by_conversation ON sessions (conversation);
CREATE TABLE conversations (key TEXT PRIMARY KEY, platform TEXT, session_id TEXT, updated_at REAL, share REAL) WITHOUT ROWID;
CREATE TABLE ledger_summaries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL, message_id INTEGER NOT NULL,
        made_at REAL NOT NULL, text TEXT NOT NULL, source BLOB
    );
CREATE INDEX ledger_summaries_by_session ON ledger_summaries (session_id);
CREATE TABLE recall_kept (session_id TEXT NOT NULL, message_id INTEGER NOT NULL, source TEXT NOT NULL, name TEXT NOT NULL, timestamp REAL NOT NULL, text TEXT NOT NULL, dropped INTEGER NOT NULL);
CREATE INDEX recall_kept_by_session ON recall_kept (session_id);
CREATE TABLE recall_progress (session_id TEXT PRIMARY KEY, indexed_to INTEGER, first_row INTEGER, first_live_row INTEGER, last_row INTEGER, rewinds INTEGER, summary TEXT, carried TEXT);
CREATE TABLE recall_sessions (number INTEGER PRIMARY KEY, session_id TEXT NOT NULL UNIQUE, salt BLOB NOT NULL, documents INTEGER NOT NULL, passages INTEGER NOT NULL, languages TEXT NOT NULL, kinds TEXT NOT NULL);
CREATE TABLE recall_documents (key INTEGER PRIMARY KEY, session INTEGER NOT NULL, message_id INTEGER NOT NULL, source TEXT NOT NULL, name TEXT NOT NULL, timestamp REAL NOT NULL, passages INTEGER NOT NULL, dropped INTEGER NOT NULL, UNIQUE (session, message_id, source));
CREATE TABLE recall_passages (key INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE recall_words (session INTEGER, kind TEXT, folded TEXT, spelt TEXT, PRIMARY KEY (session, kind, folded, spelt)) WITHOUT ROWID;
CREATE TABLE gauges (
        id TEXT PRIMARY KEY, conversation TEXT, session_id TEXT, place TEXT, message_id TEXT, sent_at REAL,
        emoji TEXT, without_offer TEXT, is_replaced INTEGER, failures INTEGER
    );
CREATE INDEX gauges_by_conversation ON gauges (conversation);
CREATE TABLE buttons (
        id TEXT PRIMARY KEY, conversation TEXT, session_id TEXT, address TEXT, verb TEXT, is_used INTEGER
    );
CREATE INDEX buttons_by_conversation ON buttons (conversation);
CREATE TABLE activity (
        id INTEGER PRIMARY KEY, conversation TEXT NOT NULL, session_id TEXT NOT NULL, kind TEXT NOT NULL,
        at REAL NOT NULL, tokens INTEGER NOT NULL, wall INTEGER
    );
CREATE INDEX activity_by_conversation ON activity (conversation);
CREATE INDEX activity_by_session ON activity (session_id);
CREATE TABLE activity_totals (
        platform TEXT, kind TEXT, events INTEGER NOT NULL, tokens INTEGER NOT NULL, PRIMARY KEY (platform, kind)
    ) WITHOUT ROWID;
CREATE INDEX conversations_by_share ON conversations (share);
CREATE INDEX conversations_by_platform ON conversations (platform, session_id);
INSERT INTO activity VALUES (1,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','reading',1.79871198964535951615e+09,20000,150000);
INSERT INTO activity VALUES (2,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.798711989703252554e+09,991,NULL);
INSERT INTO activity VALUES (3,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','reading',1.79871199019147253034e+09,20000,150000);
INSERT INTO activity VALUES (4,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.79871199023339343068e+09,1074,NULL);
INSERT INTO activity VALUES (5,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','reading',1.7987119918203616142e+09,13907,150000);
INSERT INTO activity VALUES (6,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.79871199193397903444e+09,1042,NULL);
INSERT INTO activity VALUES (7,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','reading',1.7987119923163533211e+09,20000,150000);
INSERT INTO activity VALUES (8,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.79871199236427211764e+09,1071,NULL);
INSERT INTO activity VALUES (9,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','reading',1.79871199272165012365e+09,20000,150000);
INSERT INTO activity VALUES (10,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.79871199280670690532e+09,1071,NULL);
INSERT INTO activity VALUES (11,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','reading',1.79871199315321826932e+09,20000,150000);
INSERT INTO activity VALUES (12,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.79871199320444679261e+09,1071,NULL);
INSERT INTO activity VALUES (13,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','reading',1.79871199415102982523e+09,30000,150000);
INSERT INTO activity VALUES (14,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.79871199421807646747e+09,1075,NULL);
INSERT INTO activity VALUES (15,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','reading',1.79871199467850852006e+09,30000,150000);
INSERT INTO activity VALUES (16,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.79871199472591757778e+09,1184,NULL);
INSERT INTO activity VALUES (17,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','reading',1.79871199517126679418e+09,30000,150000);
INSERT INTO activity VALUES (18,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.79871199526951456074e+09,1184,NULL);
INSERT INTO activity VALUES (19,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','reading',1.79871199571655106547e+09,30000,150000);
INSERT INTO activity VALUES (20,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.79871199579540085792e+09,1184,NULL);
INSERT INTO activity VALUES (21,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','reading',1.7987119962825422287e+09,30000,150000);
INSERT INTO activity VALUES (22,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.79871199636774063103e+09,1181,NULL);
INSERT INTO activity VALUES (23,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','reading',1.79871199674659013748e+09,30000,150000);
INSERT INTO activity VALUES (24,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.79871199680035066606e+09,1182,NULL);
INSERT INTO activity VALUES (25,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','reading',1.79871199724133777617e+09,30000,150000);
INSERT INTO activity VALUES (26,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.79871199731637501717e+09,1188,NULL);
INSERT INTO activity VALUES (27,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','reading',1.79871199764094281199e+09,30000,150000);
INSERT INTO activity VALUES (28,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.79871199769188714031e+09,1188,NULL);
INSERT INTO activity VALUES (29,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.79871199817138767247e+09,1186,NULL);
INSERT INTO activity VALUES (30,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','reading',1.79871199825981497762e+09,40000,150000);
INSERT INTO activity VALUES (31,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','compaction',1.79871199825881505005e+09,160000,NULL);
INSERT INTO activity VALUES (32,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','reading',1.79871199879594731332e+09,110000,150000);
INSERT INTO activity VALUES (33,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.79871199885173320767e+09,1107,NULL);
INSERT INTO activity VALUES (34,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','notice',1.79871199895662117005e+09,110000,NULL);
INSERT INTO activity VALUES (35,'agent:main:telegram:dm:2000','20261231_101319_585c35de','handoff',1.79871199927160739899e+09,110000,NULL);
INSERT INTO activity VALUES (36,'agent:main:telegram:dm:2000','20261231_101306_c8549ed8','extraction',1.79871199933758401873e+09,1073,NULL);
INSERT INTO activity VALUES (37,'agent:main:telegram:dm:2000','20261231_101319_585c35de','reading',1.7987119997534339428e+09,20000,150000);
INSERT INTO activity VALUES (38,'agent:main:telegram:dm:2000','20261231_101319_585c35de','extraction',1.79871199981145215036e+09,1103,NULL);
INSERT INTO activity VALUES (39,'agent:main:telegram:dm:2000','20261231_101319_585c35de','reading',1.79871200011130619048e+09,76000,150000);
INSERT INTO activity VALUES (40,'agent:main:telegram:dm:2000','20261231_101319_585c35de','extraction',1.79871200020735192296e+09,1108,NULL);
INSERT INTO activity VALUES (41,'agent:main:telegram:dm:2000','20261231_101319_585c35de','notice',1.79871200023205614088e+09,76000,NULL);
INSERT INTO activity VALUES (42,'agent:main:telegram:dm:2000','20261231_101320_bd82e2dc','handoff',1.79871200047098302836e+09,76000,NULL);
INSERT INTO activity VALUES (43,'agent:main:telegram:dm:2000','20261231_101319_585c35de','extraction',1.7987120005482976437e+09,1094,NULL);
INSERT INTO activity VALUES (44,'agent:main:telegram:dm:2000','20261231_101320_bd82e2dc','reading',1.79871200091974186904e+09,20000,150000);
INSERT INTO activity VALUES (45,'agent:main:telegram:dm:2000','20261231_101320_bd82e2dc','extraction',1.79871200097920155521e+09,1094,NULL);
INSERT INTO activity VALUES (46,'agent:main:telegram:dm:2000','20261231_101319_585c35de','undo',1.79871200118426489826e+09,0,NULL);
INSERT INTO activity VALUES (47,'agent:main:telegram:dm:2000','20261231_101319_585c35de','reading',1.79871200173533582686e+09,77000,150000);
INSERT INTO activity VALUES (48,'agent:main:telegram:dm:2000','20261231_101319_585c35de','extraction',1.79871200182822418216e+09,1103,NULL);
INSERT INTO activity VALUES (49,'agent:main:telegram:dm:2000','20261231_101319_585c35de','notice',1.7987120018976798057e+09,77000,NULL);
INSERT INTO activity VALUES (50,'agent:main:telegram:dm:2001','20261231_101322_a5c3a485','reading',1.79871200242827034001e+09,70000,150000);
INSERT INTO activity VALUES (51,'agent:main:telegram:dm:2001','20261231_101322_a5c3a485','extraction',1.79871200250098967551e+09,985,NULL);
INSERT INTO activity VALUES (52,'agent:main:telegram:dm:2001','20261231_101322_a5c3a485','notice',1.79871200259210658068e+09,70000,NULL);
INSERT INTO activity VALUES (53,'agent:main:telegram:group:-1001000000001:1001','20261231_101322_705a4576','reading',1.79871200312251925462e+09,13604,150000);
INSERT INTO activity VALUES (54,'agent:main:telegram:group:-1001000000001:1001','20261231_101322_705a4576','extraction',1.79871200320162630088e+09,999,NULL);
INSERT INTO activity VALUES (55,'agent:main:telegram:group:-1001000000001:1001','20261231_101322_705a4576','reading',1.79871200391247487064e+09,100000,150000);
INSERT INTO activity VALUES (56,'agent:main:telegram:group:-1001000000001:1001','20261231_101322_705a4576','extraction',1.79871200399925446509e+09,1001,NULL);
INSERT INTO activity VALUES (57,'agent:main:telegram:dm:2004','20261231_101324_be31fc41','reading',1.79871200459096336368e+09,20000,150000);
INSERT INTO activity VALUES (58,'agent:main:telegram:dm:2004','20261231_101324_be31fc41','extraction',1.79871200466201901432e+09,971,NULL);
INSERT INTO activity VALUES (59,'agent:main:telegram:dm:2004','20261231_101324_be31fc41','reading',1.79871200494746184351e+09,110000,150000);
INSERT INTO activity VALUES (60,'agent:main:telegram:dm:2004','20261231_101324_be31fc41','extraction',1.79871200498456931112e+09,982,NULL);
INSERT INTO activity VALUES (61,'agent:main:telegram:dm:2004','20261231_101324_be31fc41','notice',1.79871200506054401396e+09,110000,NULL);
INSERT INTO activity VALUES (62,'agent:main:telegram:dm:2005','20261231_101325_38e0fdb8','reading',1.7987120055405063629e+09,13722,150000);
INSERT INTO activity VALUES (63,'agent:main:telegram:dm:2005','20261231_101325_38e0fdb8','extraction',1.79871200557422447206e+09,971,NULL);
INSERT INTO activity VALUES (64,'agent:main:telegram:dm:2005','20261231_101325_fa0bcb5c','handoff',1.79871200595155429843e+09,13722,NULL);
INSERT INTO activity VALUES (65,'agent:main:telegram:dm:2005','20261231_101325_38e0fdb8','extraction',1.79871200604988241197e+09,968,NULL);
INSERT INTO activity VALUES (66,'agent:main:telegram:dm:2002','20261231_101326_4f64ca45','reading',1.79871200659268403051e+09,13599,150000);
INSERT INTO activity VALUES (67,'agent:main:telegram:dm:2002','20261231_101326_4f64ca45','extraction',1.79871200669526171687e+09,972,NULL);
INSERT INTO activity VALUES (68,'agent:main:telegram:dm:2003','20261231_101326_2b924f91','reading',1798712007.26369,13599,150000);
INSERT INTO activity VALUES (69,'agent:main:telegram:dm:2003','20261231_101326_2b924f91','extraction',1.798712007314601183e+09,972,NULL);
INSERT INTO activity_totals VALUES ('telegram','compaction',1,0);
INSERT INTO activity_totals VALUES ('telegram','extraction',31,33375);
INSERT INTO activity_totals VALUES ('telegram','handoff',3,0);
INSERT INTO activity_totals VALUES ('telegram','notice',5,0);
INSERT INTO activity_totals VALUES ('telegram','undo',1,0);
INSERT INTO auto_handoff VALUES ('20261231_101319_585c35de',0);
INSERT INTO buttons VALUES ('carry:00000000:ef3384b6dad1c30d1961f3bf','agent:main:telegram:dm:2000','20261231_101306_c8549ed8','{"source": {"platform": "telegram", "chat_id": "2000", "chat_name": "User", "chat_type": "dm", "user_id": "2000", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "141"}, "anchor": "141"}','handoff',0);
INSERT INTO buttons VALUES ('carry:00000000:eada452e0c6ffa48785c8f34','agent:main:telegram:dm:2000','20261231_101306_c8549ed8','{"source": {"platform": "telegram", "chat_id": "2000", "chat_name": "User", "chat_type": "dm", "user_id": "2000", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "141"}, "anchor": "141"}','mute',0);
INSERT INTO buttons VALUES ('carry:00000000:68df37f84dd319f7c04a6127','agent:main:telegram:dm:2000','20261231_101319_585c35de','{"source": {"platform": "telegram", "chat_id": "2000", "chat_name": "User", "chat_type": "dm", "user_id": "2000", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "144"}, "anchor": "144"}','undo',0);
INSERT INTO buttons VALUES ('carry:00000000:7c65f913e06047513bda887c','agent:main:telegram:dm:2000','20261231_101320_bd82e2dc','{"source": {"platform": "telegram", "chat_id": "2000", "chat_name": "User", "chat_type": "dm", "user_id": "2000", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "151"}, "anchor": "151"}','undo',0);
INSERT INTO buttons VALUES ('carry:00000000:7a6cf05b44dd572c8e551063','agent:main:telegram:dm:2004','20261231_101324_be31fc41','{"source": {"platform": "telegram", "chat_id": "2004", "chat_name": "User", "chat_type": "dm", "user_id": "2004", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "177"}, "anchor": "177"}','handoff',0);
INSERT INTO buttons VALUES ('carry:00000000:bb988a10c8370635d2967ed7','agent:main:telegram:dm:2004','20261231_101324_be31fc41','{"source": {"platform": "telegram", "chat_id": "2004", "chat_name": "User", "chat_type": "dm", "user_id": "2004", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "177"}, "anchor": "177"}','mute',0);
INSERT INTO buttons VALUES ('carry:00000000:3ed8a161b0dd00759b02a357','agent:main:telegram:dm:2005','20261231_101325_fa0bcb5c','{"source": {"platform": "telegram", "chat_id": "2005", "chat_name": "User", "chat_type": "dm", "user_id": "2005", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "182"}, "anchor": "182"}','undo',0);
INSERT INTO conversations VALUES ('agent:main:telegram:dm:2000','telegram','20261231_101319_585c35de',1.79871200189749264712e+09,5.13333333333333357e+01);
INSERT INTO conversations VALUES ('agent:main:telegram:dm:2001','telegram','20261231_101322_a5c3a485',1.79871200259189271929e+09,4.66666666666666642973e+01);
INSERT INTO conversations VALUES ('agent:main:telegram:dm:2002','telegram','20261231_101326_4f64ca45',1.79871200849679636953e+09,9.066);
INSERT INTO conversations VALUES ('agent:main:telegram:dm:2003','telegram','20261231_101326_2b924f91',1.79871200869424104689e+09,9.066);
INSERT INTO conversations VALUES ('agent:main:telegram:dm:2004','telegram','20261231_101324_be31fc41',1.7987120050604929924e+09,7.33333333333333285946e+01);
INSERT INTO conversations VALUES ('agent:main:telegram:dm:2005','telegram','20261231_101325_fa0bcb5c',1.79871200596223521236e+09,NULL);
INSERT INTO conversations VALUES ('agent:main:telegram:group:-1001000000001:1001','telegram','20261231_101322_705a4576',1.79871200391421675679e+09,6.66666666666666714053e+01);
INSERT INTO decisions VALUES (1,'20261231_101306_c8549ed8',1,'20261231_101306_c8549ed8',4,'decisions','the catalogue is kept in SQLite.','','the user','the catalogue is kept in SQLite.',1,NULL,0,1798711989.0,X'4A50BF2A874FF2E8E9122C26');
INSERT INTO decisions VALUES (2,'20261231_101306_c8549ed8',2,'20261231_101306_c8549ed8',4,'decisions','plots are numbered from the gate.','','the user','plots are numbered from the gate.',1,NULL,0,1798711989.0,X'4A50BF2A874FF2E8E9122C26');
INSERT INTO decisions VALUES (3,'20261231_101306_c8549ed8',3,'20261231_101306_c8549ed8',11,'decisions','Instead: plots are numbered from the pond.','it changes this only where the two differ: "plots are numbered from the gate."','the user','Instead: plots are numbered from the pond.',1,2,0,1798711992.0,X'6FD49D2A19CDF8EB26C1935D');
INSERT INTO decisions VALUES (4,'20261231_101306_c8549ed8',4,'20261231_101306_c8549ed8',13,'behavior','Should we print the labels on Fridays?','','the user','Should we print the labels on Fridays?',0,NULL,0,1798711992.0,X'6AE15C817F9FB26A56FB5B5E');
INSERT INTO decisions VALUES (5,'20261231_101306_c8549ed8',5,'20261231_101306_c8549ed8',0,'decisions','Answer in metric units.','','User','Answer in metric units.',1,NULL,0,1.79871199347141599647e+09,NULL);
INSERT INTO decisions VALUES (6,'20261231_101306_c8549ed8',6,'20261231_101306_c8549ed8',0,'decisions','','','User','',1,NULL,1,1.79871199362665176385e+09,NULL);
INSERT INTO decisions VALUES (7,'20261231_101306_c8549ed8',7,'20261231_101306_c8549ed8',44,'decisions','the importer skips blank rows.','','the user','the importer skips blank rows.',1,NULL,0,1798711998.0,X'239271459691F688978C21B2');
INSERT INTO decisions VALUES (8,'20261231_101306_c8549ed8',8,'20261231_101319_585c35de',48,'decisions','the backup runs at dusk.','','the user','the backup runs at dusk.',1,NULL,0,1798711999.0,X'332ECF2FBE631F3F75DC0B3E');
INSERT INTO decisions VALUES (9,'20261231_101322_705a4576',1,'20261231_101322_705a4576',61,'decisions','the quiz has six rounds.','','the user','the quiz has six rounds.',1,NULL,0,1798712002.0,X'029272B8E61C40E4B35F2D91');
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'03FB199534D625C60BE87177',6);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'0EFA8FCE6967042BB61AE48B',14);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'1505C24B8EC367CD9AD70CAD',11);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'1EC91994E6D11BAA59AA282F',8);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'21BB07517F91A74B2DBC9570',12);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'263ADBC11D231355140B3D17',5);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'302EB4E39D88DB68E118F9EB',2);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'3C6295C94B05D44D0D0C2C27',7);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'53E40028A067F4CB3B52B54C',4);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'627BD28CB0B75DDEFEB014C0',12);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'6450B1D8908D826A7525B6D3',1);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'6D6F4D8C45B31C8BFDE9AE09',10);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'701CE4B424A5F5A04674CD92',7);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'7A9FA2601EF00EFFDF334BD3',10);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'7FE1C4D105C5FD493C0E00CF',16);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'8421D026FEE84038056E9531',15);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'894D1BDF4D5D8EE16C088AE0',9);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'8B0AEA5CD0B28B6AED82FEC2',11);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'928392E80EE29FFFF0135480',3);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'95394CB6E75D3653C326DEED',13);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'95FDAFF63093CBEED4C56C1F',17);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'96E09CA4B49F3DC2DCAF26B0',9);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'99BE3DB9CDA9B3D4AF3BD523',5);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'9CC1BBF2D41F4DA934B48353',3);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'BAD1BD4E12F53E590F6010BA',8);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'C031EF7C0BA8E158BD62B4F7',14);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'D2A79CDA5FA43E62BF67DA46',6);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'D44748698024698C877835DB',4);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'D804965C837EA81A8FBD0156',13);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'DF28DC6BDC7A53143B46867B',15);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'ED6486984C5C686E0F17D599',2);
INSERT INTO extracted VALUES ('20261231_101306_c8549ed8',X'FECC0E0A78E856D13DBC5548',16);
INSERT INTO extracted VALUES ('20261231_101319_585c35de',X'3C257A1AD465CCD82A6316B9',22);
INSERT INTO extracted VALUES ('20261231_101319_585c35de',X'40FB6C9A48FD7BD2ABC05424',20);
INSERT INTO extracted VALUES ('20261231_101319_585c35de',X'706A2D930CCF4F2D26E3AF82',19);
INSERT INTO extracted VALUES ('20261231_101319_585c35de',X'AE6FF578678FABB8A301C753',18);
INSERT INTO extracted VALUES ('20261231_101319_585c35de',X'C28B3F34A2B453220F37207F',19);
INSERT INTO extracted VALUES ('20261231_101320_bd82e2dc',X'26CAE04774CFD9E31A534A23',21);
INSERT INTO extracted VALUES ('20261231_101322_705a4576',X'0260421D6E52FA61D005AFF8',25);
INSERT INTO extracted VALUES ('20261231_101322_705a4576',X'23C53D97EA9D9B601E745F2A',24);
INSERT INTO extracted VALUES ('20261231_101322_705a4576',X'FFF2B5EDFA94FA524E3762A9',25);
INSERT INTO extracted VALUES ('20261231_101322_a5c3a485',X'9818271FFF6100A5778B88A1',23);
INSERT INTO extracted VALUES ('20261231_101324_be31fc41',X'48100CEB18F0F701948C2FCC',27);
INSERT INTO extracted VALUES ('20261231_101324_be31fc41',X'B1F7993CE6F82B2972261DDD',26);
INSERT INTO extracted VALUES ('20261231_101324_be31fc41',X'E6947BA214D0F17978636474',27);
INSERT INTO extracted VALUES ('20261231_101325_38e0fdb8',X'3387D6D4AA179ED05C1AD989',29);
INSERT INTO extracted VALUES ('20261231_101325_38e0fdb8',X'BD192FFAAAB83455FC64DCEE',28);
INSERT INTO extracted VALUES ('20261231_101326_2b924f91',X'8BAB9D51D4E318768C15008C',31);
INSERT INTO extracted VALUES ('20261231_101326_4f64ca45',X'9C99FBA66A3893F3D6025823',30);
INSERT INTO gauges VALUES ('2fd075eed3b0429c88a508f17702f6a3','agent:main:telegram:dm:2000','20261231_101319_585c35de','4242:2000','161',1.79871200189464163776e+09,'📏','',0,0);
INSERT INTO gauges VALUES ('ae8f039a3bba4b209f376d4516727681','agent:main:telegram:dm:2001','20261231_101322_a5c3a485','4242:2001','166',1.79871200259160876275e+09,'📏','',0,0);
INSERT INTO gauges VALUES ('74367946194e416c82758a358b70249b','agent:main:telegram:dm:2004','20261231_101324_be31fc41','4242:2004','179',1.79871200506009268761e+09,'📏','📏 Context: 65% (110K/150K), rig-model',0,0);
INSERT INTO held_messages VALUES ('0aed489791304fc8a80383532fdc386d','agent:main:telegram:dm:2002','11540:139797771195728','{"source": {"platform": "telegram", "chat_id": "2002", "chat_name": "User", "chat_type": "dm", "user_id": "2002", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "189"}, "anchor": "189"}','Held in the chat that stayed: is the gate shut?','',1,1.79871200869036698341e+09);
INSERT INTO held_messages VALUES ('174a564b2044421a97fd502f9dc616ad','agent:main:telegram:dm:2003','11540:139797771195728','{"source": {"platform": "telegram", "chat_id": "2003", "chat_name": "User", "chat_type": "dm", "user_id": "2003", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "191"}, "anchor": "191"}','Held in the chat that moved: is the gate shut?','',1,1.79871200895608925824e+09);
INSERT INTO journal VALUES (4,'agent:main:telegram:dm:2002','20261231_101326_4f64ca45','20261231_101328_94f8f105','seeded','{"address": {"source": {"platform": "telegram", "chat_id": "2002", "chat_name": "User", "chat_type": "dm", "user_id": "2002", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "188"}, "anchor": "188"}, "run": "11540:139797771195728", "had_task": false, "model": null, "effort": null}');
INSERT INTO journal VALUES (5,'agent:main:telegram:dm:2003','20261231_101326_2b924f91','20261231_101328_79251ad8','switched','{"address": {"source": {"platform": "telegram", "chat_id": "2003", "chat_name": "User", "chat_type": "dm", "user_id": "2003", "user_name": "User", "thread_id": null, "chat_topic": null, "message_id": "190"}, "anchor": "190"}, "run": "11540:139797771195728", "had_task": false, "model": null, "effort": null, "title": "The codeword is tamarind. (cont. 2)", "weight": 13599, "moved": []}');
INSERT INTO kept_efforts VALUES ('agent:main:telegram:dm:2000','{"enabled": true, "effort": "high"}');
INSERT INTO kept_efforts VALUES ('agent:main:telegram:dm:2005',NULL);
INSERT INTO ledger_progress VALUES ('20261231_101306_c8549ed8','',0.0,45,17,19052,0,0.0,0,0,'64aba400cd1d3fa5',1,0,'@MODEL@',1,0);
INSERT INTO ledger_progress VALUES ('20261231_101319_585c35de','c8a2c7c57a77111d',0.0,56,4,4408,0,0.0,0,0,'40e532e235e0d2e9',1,0,'@MODEL@',46,0);
INSERT INTO ledger_progress VALUES ('20261231_101320_bd82e2dc','c8a2c7c57a77111d',0.0,54,1,1094,0,0.0,0,0,'2cd49f44aef3103b',0,0,'@MODEL@',52,0);
INSERT INTO ledger_progress VALUES ('20261231_101322_a5c3a485','',0.0,58,1,985,0,0.0,0,0,'d93d363b2541e48c',1,0,'@MODEL@',58,0);
INSERT INTO ledger_progress VALUES ('20261231_101322_705a4576','',0.0,64,2,2000,0,0.0,0,0,'24c8cfa37e62b6a8',1,0,'@MODEL@',61,0);
INSERT INTO ledger_progress VALUES ('20261231_101324_be31fc41','',0.0,69,2,1953,0,0.0,0,0,'028fe30ec7952b3f',1,0,'@MODEL@',66,0);
INSERT INTO ledger_progress VALUES ('20261231_101325_38e0fdb8','',0.0,74,2,1939,0,0.0,0,0,'0f2c0d7bfc13e6ae',0,0,'@MODEL@',71,0);
INSERT INTO ledger_progress VALUES ('20261231_101325_fa0bcb5c','',0.0,0,0,0,0,0.0,0,0,'',0,0,'',0,0);
INSERT INTO ledger_progress VALUES ('20261231_101326_4f64ca45','',0.0,78,1,972,0,0.0,0,0,'890ed79b74e97396',0,0,'@MODEL@',78,0);
INSERT INTO ledger_progress VALUES ('20261231_101326_2b924f91','',0.0,81,1,972,0,0.0,0,0,'84f0c3a304b52bd9',0,0,'@MODEL@',81,0);
INSERT INTO ledger_progress VALUES ('20261231_101328_79251ad8','',0.0,0,0,0,0,0.0,0,0,'',0,0,'',0,0);
INSERT INTO ledger_summaries VALUES (1,'20261231_101306_c8549ed8',1,1798711986.0,'The seed catalogue for the allotment is planned. The importer is open.',X'FBCA769B24B4212986AE1083');
INSERT INTO ledger_summaries VALUES (2,'20261231_101306_c8549ed8',4,1798711989.0,'The seed catalogue for the allotment is planned. The importer is open.',X'4A50BF2A874FF2E8E9122C26');
INSERT INTO ledger_summaries VALUES (3,'20261231_101306_c8549ed8',6,1798711990.0,'The seed catalogue for the allotment is planned. The importer is open.',X'B75A564B68FB1D005794AA91');
INSERT INTO ledger_summaries VALUES (4,'20261231_101306_c8549ed8',11,1798711992.0,'The seed catalogue for the allotment is planned. The importer is open.',X'6FD49D2A19CDF8EB26C1935D');
INSERT INTO ledger_summaries VALUES (5,'20261231_101306_c8549ed8',13,1798711992.0,'The seed catalogue for the allotment is planned. The importer is open.',X'6AE15C817F9FB26A56FB5B5E');
INSERT INTO ledger_summaries VALUES (6,'20261231_101306_c8549ed8',15,1798711992.0,'The seed catalogue for the allotment is planned. The importer is open.',X'44847614CDE2749D926D60F8');
INSERT INTO ledger_summaries VALUES (7,'20261231_101306_c8549ed8',17,1798711993.0,'The seed catalogue for the allotment is planned. The importer is open.',X'4D828EEFD21D21A578D300D8');
INSERT INTO ledger_summaries VALUES (8,'20261231_101306_c8549ed8',19,1798711994.0,'The seed catalogue for the allotment is planned. The importer is open.',X'1EA01967123AA536C4BCA274');
INSERT INTO ledger_summaries VALUES (9,'20261231_101306_c8549ed8',21,1798711994.0,'The seed catalogue for the allotment is planned. The importer is open.',X'B7649DA08D8AA0A24404FE86');
INSERT INTO ledger_summaries VALUES (10,'20261231_101306_c8549ed8',23,1798711995.0,'The seed catalogue for the allotment is planned. The importer is open.',X'F1A5F4249AF298718E98A581');
INSERT INTO ledger_summaries VALUES (11,'20261231_101306_c8549ed8',25,1798711995.0,'The seed catalogue for the allotment is planned. The importer is open.',X'15106CF90E9D6FA768F77B23');
INSERT INTO ledger_summaries VALUES (12,'20261231_101306_c8549ed8',27,1798711996.0,'The seed catalogue for the allotment is planned. The importer is open.',X'6EE7F947661C2809D7862A7F');
INSERT INTO ledger_summaries VALUES (13,'20261231_101306_c8549ed8',29,1798711996.0,'The seed catalogue for the allotment is planned. The importer is open.',X'301C556092C4E4200322F523');
INSERT INTO ledger_summaries VALUES (14,'20261231_101306_c8549ed8',31,1798711997.0,'The seed catalogue for the allotment is planned. The importer is open.',X'838169C5A09D7CDAB09AF5CA');
INSERT INTO ledger_summaries VALUES (15,'20261231_101306_c8549ed8',33,1798711997.0,'The seed catalogue for the allotment is planned. The importer is open.',X'C6E68BD4D150831BFD4B435F');
INSERT INTO ledger_summaries VALUES (16,'20261231_101306_c8549ed8',44,1798711998.0,'The seed catalogue for the allotment is planned. The importer is open.',X'239271459691F688978C21B2');
INSERT INTO ledger_summaries VALUES (17,'20261231_101306_c8549ed8',45,1.79871199878662204737e+09,'The seed catalogue for the allotment is planned. The importer is open.',X'975E53782F73B3A0233A293B');
INSERT INTO ledger_summaries VALUES (18,'20261231_101319_585c35de',48,1798711999.0,'The seed catalogue for the allotment is planned. The importer is open.',X'332ECF2FBE631F3F75DC0B3E');
INSERT INTO ledger_summaries VALUES (19,'20261231_101319_585c35de',50,1798711999.0,'The seed catalogue for the allotment is planned. The importer is open.',X'F5732F1F774501A68AAF079E');
INSERT INTO ledger_summaries VALUES (20,'20261231_101319_585c35de',51,1.79871200010199093813e+09,'The seed catalogue for the allotment is planned. The importer is open.',X'49B243F4D60AAE1A719298C0');
INSERT INTO ledger_summaries VALUES (21,'20261231_101320_bd82e2dc',54,1798712000.0,'The seed catalogue for the allotment is planned. The importer is open.',X'BD319FF61E9AB5792CF5A838');
INSERT INTO ledger_summaries VALUES (22,'20261231_101319_585c35de',56,1798712001.0,'The seed catalogue for the allotment is planned. The importer is open.',X'88A2126C98C67522CC0DA1EE');
INSERT INTO ledger_summaries VALUES (23,'20261231_101322_a5c3a485',58,1798712002.0,'',X'A1A60AA2989022A1BCD0711F');
INSERT INTO ledger_summaries VALUES (24,'20261231_101322_705a4576',61,1798712002.0,'',X'029272B8E61C40E4B35F2D91');
INSERT INTO ledger_summaries VALUES (25,'20261231_101322_705a4576',64,1798712003.0,'',X'7717E28D4EF00EEF757DA138');
INSERT INTO ledger_summaries VALUES (26,'20261231_101324_be31fc41',66,1798712004.0,'',X'849DB046F1BC97083A68B301');
INSERT INTO ledger_summaries VALUES (27,'20261231_101324_be31fc41',69,1798712004.0,'',X'76C4371661DC89401CEF7D3F');
INSERT INTO ledger_summaries VALUES (28,'20261231_101325_38e0fdb8',71,1798712005.0,'',X'3597F1209B2787B054D27B09');
INSERT INTO ledger_summaries VALUES (29,'20261231_101325_38e0fdb8',74,1.79871200553357744218e+09,'',X'30CEE34D34347ACD341FF4AB');
INSERT INTO ledger_summaries VALUES (30,'20261231_101326_4f64ca45',78,1798712006.0,'',X'DF717C12602C1F450179453A');
INSERT INTO ledger_summaries VALUES (31,'20261231_101326_2b924f91',81,1798712006.0,'',X'90FB49539A5038FA947910C2');
INSERT INTO moved_todos VALUES ('20261231_101325_fa0bcb5c','[{"id": "1", "content": "Mend the cold frame", "status": "pending"}]',77);
INSERT INTO notes VALUES ('gateway','{"pid": 11540, "missing": ["session_running", "generation", "adapter_key", "client", "bot_id", "bot_name", "bot_ids"], "database": "@ROOT@/home/hermes/state.db"}');
INSERT INTO notes VALUES ('missed in chats','[]');
INSERT INTO notice_state VALUES ('agent:main:telegram:dm:2000','on',1,'{"session_id": "20261231_101319_585c35de", "basis": "wall", "bucket": 45, "explained": true, "recent": [77000], "offered_share": null, "offered_rows": 0, "offered_at": 0.0, "offered_reasons": 0, "stamp": " 0 rig-model 150000", "told": [45], "fell_unexplained": false}','','');
INSERT INTO notice_state VALUES ('agent:main:telegram:dm:2001','quiet',NULL,'{"session_id": "20261231_101322_a5c3a485", "basis": "wall", "bucket": 45, "explained": true, "recent": [70000], "offered_share": null, "offered_rows": 0, "offered_at": 0.0, "offered_reasons": 0, "stamp": " 0 rig-model 150000", "told": [45], "fell_unexplained": false}','','');
INSERT INTO notice_state VALUES ('agent:main:telegram:group:-1001000000001:1001','mute',0,'{"session_id": "20261231_101322_705a4576", "basis": "wall", "bucket": 65, "explained": false, "recent": [13604, 100000], "offered_share": null, "offered_rows": 0, "offered_at": 0.0, "offered_reasons": 0, "stamp": " 0 rig-model 150000", "told": [], "fell_unexplained": false}','','');
INSERT INTO notice_state VALUES ('agent:main:telegram:dm:2004','on',NULL,'{"session_id": "20261231_101324_be31fc41", "basis": "wall", "bucket": 65, "explained": true, "recent": [20000, 110000], "offered_share": 73.33333333333333, "offered_rows": 4, "offered_at": 1798712004.9538255, "offered_reasons": 0, "stamp": " 0 rig-model 150000", "told": [65], "fell_unexplained": false}','','open');
INSERT INTO notice_state VALUES ('agent:main:telegram:dm:2005','on',NULL,'{"session_id": "20261231_101325_38e0fdb8", "basis": "wall", "bucket": null, "explained": false, "recent": [13722], "offered_share": null, "offered_rows": 0, "offered_at": 0.0, "offered_reasons": 0, "stamp": " 0 rig-model 150000", "told": [], "fell_unexplained": false}','','');
INSERT INTO notice_state VALUES ('agent:main:telegram:dm:2002','on',NULL,'{"session_id": "20261231_101326_4f64ca45", "basis": "wall", "bucket": null, "explained": false, "recent": [13599], "offered_share": null, "offered_rows": 0, "offered_at": 0.0, "offered_reasons": 0, "stamp": " 0 rig-model 150000", "told": [], "fell_unexplained": false}','','');
INSERT INTO notice_state VALUES ('agent:main:telegram:dm:2003','on',NULL,'{"session_id": "20261231_101326_2b924f91", "basis": "wall", "bucket": null, "explained": false, "recent": [13599], "offered_share": null, "offered_rows": 0, "offered_at": 0.0, "offered_reasons": 0, "stamp": " 0 rig-model 150000", "told": [], "fell_unexplained": false}','','');
INSERT INTO recall_documents VALUES (4194304,1,1,'user','',1798711986.0,1,0);
INSERT INTO recall_documents VALUES (4194305,1,2,'assistant','',1.79871198962386822694e+09,1,0);
INSERT INTO recall_documents VALUES (4194306,1,4,'user','',1798711989.0,1,0);
INSERT INTO recall_documents VALUES (4194307,1,5,'assistant','',1.79871199015190124511e+09,1,1);
INSERT INTO recall_documents VALUES (4194308,1,6,'user','',1798711990.0,1,1);
INSERT INTO recall_documents VALUES (4194309,1,7,'call','terminal',1.7987119905944581032e+09,1,1);
INSERT INTO recall_documents VALUES (4194310,1,8,'tool','terminal',1.79871199069162225722e+09,1,1);
INSERT INTO recall_documents VALUES (4194311,1,9,'tool','terminal',1.79871199174760198593e+09,1,1);
INSERT INTO recall_documents VALUES (4194312,1,10,'assistant','',1.79871199180446314806e+09,1,1);
INSERT INTO recall_documents VALUES (4194313,1,11,'user','',1798711992.0,1,1);
INSERT INTO recall_documents VALUES (4194314,1,12,'assistant','',1.79871199230837726596e+09,1,1);
INSERT INTO recall_documents VALUES (4194315,1,13,'user','',1798711992.0,1,1);
INSERT INTO recall_documents VALUES (4194316,1,14,'assistant','',1.79871199271820330616e+09,1,1);
INSERT INTO recall_documents VALUES (4194317,1,15,'user','',1798711992.0,1,1);
INSERT INTO recall_documents VALUES (4194318,1,16,'assistant','',1.79871199312056350705e+09,1,1);
INSERT INTO recall_documents VALUES (4194319,1,17,'user','',1798711993.0,1,1);
INSERT INTO recall_documents VALUES (4194320,1,18,'assistant','',1.79871199411733698842e+09,1,1);
INSERT INTO recall_documents VALUES (4194321,1,19,'user','',1798711994.0,1,1);
INSERT INTO recall_documents VALUES (4194322,1,20,'assistant','',1.79871199465660166743e+09,1,1);
INSERT INTO recall_documents VALUES (4194323,1,21,'user','',1798711994.0,1,1);
INSERT INTO recall_documents VALUES (4194324,1,22,'assistant','',1.79871199514979958527e+09,1,1);
INSERT INTO recall_documents VALUES (4194325,1,23,'user','',1798711995.0,1,1);
INSERT INTO recall_documents VALUES (4194326,1,24,'assistant','',1.79871199569033646584e+09,1,1);
INSERT INTO recall_documents VALUES (4194327,1,25,'user','',1798711995.0,1,1);
INSERT INTO recall_documents VALUES (4194328,1,26,'assistant','',1.7987119962424294949e+09,1,1);
INSERT INTO recall_documents VALUES (4194329,1,27,'user','',1798711996.0,1,1);
INSERT INTO recall_documents VALUES (4194330,1,28,'assistant','',1.79871199672881412505e+09,1,1);
INSERT INTO recall_documents VALUES (4194331,1,29,'user','',1798711996.0,1,1);
INSERT INTO recall_documents VALUES (4194332,1,30,'assistant','',1.79871199722338032719e+09,1,1);
INSERT INTO recall_documents VALUES (4194333,1,31,'user','',1798711997.0,1,1);
INSERT INTO recall_documents VALUES (4194334,1,32,'assistant','',1.79871199763275408742e+09,1,0);
INSERT INTO recall_documents VALUES (4194335,1,33,'user','',1798711997.0,1,0);
INSERT INTO recall_documents VALUES (4194336,1,34,'call','todo',1.7987119980829639435e+09,1,0);
INSERT INTO recall_documents VALUES (4194337,1,35,'tool','todo',1.79871199808772420881e+09,1,0);
INSERT INTO recall_documents VALUES (4194338,1,43,'assistant','',1.7987119982411129475e+09,1,0);
INSERT INTO recall_documents VALUES (4194339,1,44,'user','',1798711998.0,1,0);
INSERT INTO recall_documents VALUES (4194340,1,45,'assistant','',1.79871199878662204737e+09,1,0);
INSERT INTO recall_documents VALUES (8388608,2,48,'user','',1798711999.0,1,0);
INSERT INTO recall_documents VALUES (8388609,2,49,'assistant','',1.79871199974482464788e+09,1,0);
INSERT INTO recall_documents VALUES (8388610,2,50,'user','',1798711999.0,1,0);
INSERT INTO recall_documents VALUES (8388611,2,51,'assistant','',1.79871200010199093813e+09,1,0);
INSERT INTO recall_documents VALUES (8388612,2,56,'user','',1798712001.0,1,0);
INSERT INTO recall_documents VALUES (8388613,2,57,'assistant','',1.79871200171010589595e+09,1,0);
INSERT INTO recall_documents VALUES (12582912,3,58,'user','',1798712002.0,1,0);
INSERT INTO recall_documents VALUES (12582913,3,59,'assistant','',1.79871200241124868388e+09,1,0);
INSERT INTO recall_documents VALUES (16777216,4,61,'user','',1798712002.0,1,0);
INSERT INTO recall_documents VALUES (16777217,4,62,'assistant','',1.79871200311240935325e+09,1,0);
INSERT INTO recall_documents VALUES (16777218,4,64,'user','',1798712003.0,1,0);
INSERT INTO recall_documents VALUES (16777219,4,65,'assistant','',1.79871200389826107028e+09,1,0);
INSERT INTO recall_documents VALUES (20971520,5,66,'user','',1798712004.0,1,0);
INSERT INTO recall_documents VALUES (20971521,5,67,'assistant','',1.79871200457782912259e+09,1,0);
INSERT INTO recall_documents VALUES (20971522,5,69,'user','',1798712004.0,1,0);
INSERT INTO recall_documents VALUES (20971523,5,70,'assistant','',1.79871200494125962256e+09,1,0);
INSERT INTO recall_documents VALUES (25165824,6,71,'user','',1798712005.0,1,0);
INSERT INTO recall_documents VALUES (25165825,6,72,'call','todo',1.79871200547960305212e+09,1,0);
INSERT INTO recall_documents VALUES (25165826,6,73,'tool','todo',1.79871200548753261568e+09,1,0);
INSERT INTO recall_documents VALUES (25165827,6,74,'assistant','',1.79871200553357744218e+09,1,0);
DELETE FROM recall_index_config;
INSERT INTO recall_index_config VALUES ('automerge',2);
INSERT INTO recall_index_config VALUES ('version',4);
DELETE FROM recall_index_data;
INSERT INTO recall_index_data VALUES (1,X'39846B');
INSERT INTO recall_index_data VALUES (10,X'000000010108080008010101020101030101040101050101060101070101080101');
INSERT INTO recall_index_data VALUES (137438953473,X'00000CA00D303178303733376162613863618880808080000508363865613831386688808180800084800005086165333631663532888080BC800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800004093839633436663265658880809880000409393130323731313565888080B4800004096338646663346561348880808080009080000409663565343563616664888080C0800088800088800088800088800088800088800088800005083865373435346638888080908000030A313166636539353933318880809880008480000409323663393761353863888080BC800088800088800088800088800088800088800088800094800005086565346632333937888080AC800004093330373135626461648880818480000409623235353065393163888080C0800088800088800088800088800088800088800088800005083635633566633530888080C080008880008880008880008880008880008880008880000409646261343362353465888080808000888000030A3231663161633966343588808080800004093438666437396630328880809480008480008480000409353830626666633532888080888000B880008880008880008880008880008880008880008880008C8000040936393930323763373488808098800004093739363066326131318880818880000409613630633230383432888080A4800005086434313439633865888080C4800084800004096439373061636136618880808080000409653961333838366466888080908000030A33336235313663303239888080808000888000948000A4800088800088800088800088800088800088800088800084800004093730383065333031368880808480008880009C8000888000888000040938616238343965653688808098800084800004093965653363636431358880818480000409613836356137343931888080B480000409623039626337346337888080BC800084800005083136346338333430888080B4800005086661336437643335888080C08000888000888000888000888000888000888000888000030A34303366643636393337888080988000848000E88000040934326530653565626188808098800004093661383365333831628880809C80000409393432326662313763888080A080000409626536666233373462888080C08000888000888000888000888000888000888000888000050866373534343831328880809880008480000409633531323763653761888080888000948000888000050863633063343234308880808080008880008880008C8000888000888000908000888000888000888000888000888000888000888000030A353230356136626637328880809080008480008880000409346532316335636530888080BC80008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008C8000040935303831313762363188808080800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800084800004093632333262616466628880808880009C800004093733626634386166638880809C800005086239393961333362888080988000040939306137663330613988808088800005083136346635323430888080B480000409643935383630626561888080B4800005086233316634323935888080B480000409653066623037356238888080C080008880008880008880008880008880008880008880000409663262643633313333888080C08000888000888000888000888000888000888000888000060765646236326163888080B48000030A363134636634376634328880808880009C800090800005086433356362656439888080C0800088800088800088800088800088800088800088800004093232383436356264378880809C80000409336565363630643564888080C080008880008880008880008880008880008880008880000409633566376462363838888080C08000888000888000888000888000888000888000888000050837306664383433388880809C80000409643136356131346433888080C0800088800088800088800088800088800088800088800004096538623137353036658880808880000409663662383531373530888080948000030A373038353462326564658880808080008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480008480000409313833616433353333888080AC80000409326633336434643961888080948000EC80000409333066313637376563888080B480000409613634393037653833888080A480000409623766646338386461888080FC800005086161633566376462888080C080008880008880008880008880008880008880008880000409633732616162343762888080EC80008480000409653639643934393164888080D48000848000050861636464383565398880808880000409666136333862363330888080988000848000030A38333734623735613335888080AC80000409643161306639313730888080988000848000030A3930656536303837346688808094800004093262333932303261388880818480000409663265326636346538888080E48000848000050837313565633363628880808080009C8000030A6130363130656164393088808094800005086134636262616564888080DC80008480000409316663636531356664888080B480000409336434386262643632888081848000040937363362333033373188808098800005083766356233656234888080C080008880008880008880008880008880008880008880000409386264323036373631888080AC80000409613638303037303566888080A080000409623663363735346430888080C080008880008880008880008880008880008880008880000409646437363531366237888080988000848000030A62303366636563393939888080B48000C880000409346665653133303434888080B4800004093862346137393165638880808080000409623631626636623834888080C080008880008880008880008880008880008880008880000409636238343339383363888080B4800004096432363366643564388880809480000508373135383864343388808088800005086235653433346130888080C0800088800088800088800088800088800088800088800006073861616666313588808098800004096561626138373661658880809C8000030A633061613138646231328880809C800004093236366361356436638880809880000409343430623130366637888080C080008880008880008880008880008880008880008880000409373038343166633239888080CC8000848000040962336137366433643488808098800005083932393033323738888080C08000888000888000888000888000888000888000888000040963303465316466386688808098800005083763313564316235888080AC80000409663837633732373962888080888000030A64313065623332363131888080B480000409363332303535316564888080C0800088800088800088800088800088800088800088800004093734363737373137638880818480000409633330626132633465888080C080008880008880008880008880008880008880008880000508373037396538373688808080800004096466373964363264388880809880000409653934616539663434888080C080008880008880008880008880008880008880008880000409666365333033616563888080808000030A6531343335623730393988808080800004093366636537346239308880808880000409346437373666353539888080AC800004093965616437326432308880818480000409613962326366616439888080908000040963653030623939653688808088800004096537633530356630368880818480000409663139323136666162888080C08000888000888000888000888000888000888000888000030A66316332363531316431888080B48000040933666537633035633488808094800004093663656535383766378880809480000409623937616664363765888080C08000888000888000888000888000888000888000888000050864323832316466628880809480000409643162613433356666888080F48000848000050832623865633365388880808880009C80000414133D11111426101529101126251412172C111111131111331D14111114102518111111261317371844771411101110111026260F18251126261026111178111411111125141410141214121114131213111111251111261415111126111110250F1112112614112511101112261126101126111211111111111126121111261014');
INSERT INTO recall_index_data VALUES (274877906945,X'000000AD0D30317833373038306533303136888081908000030A346363633063343234308880818C8000030A353465323163356365308880818C800004093530383131376236318880818C8000848000030A373038353462326564658880818C8000848000030A393332613733666562338880818C8000030A613663356466643431368880818C8000030A636638376337323739628880818C8000030A653134333562373039398880818C8000041412121415121212');
INSERT INTO recall_index_data VALUES (412316860417,X'000001670D30327831303335373335623035908080888000030A3330333935633334396690808080800004093635613635313862319080808080000409663663316661626363908080808000848000848000848000030A353366313039653339339080808880000409616439356666393461908080808000030A366463653536353365619080808C8000030A373530613437306466639080808C800004096234363337643862649080808C8000030A3839323430623839613690808080800084800084800084800004096434383466363339349080808C8000030A6132393135346336383690808088800004093336613665343664629080808080000409363465623561316538908080888000040964346238373639306290808080800088800005086433316330643063908080808000030A623966396136323034389080808C8000030A63636661616138653030908080848000030A653063356136383864359080808C8000041412111A12111212111B1112111114101212');
INSERT INTO recall_index_data VALUES (549755813889,X'000001260D3032783130333537333562303590808090800004096234343638323965659080809080000409666431663565336535908080908000030A323634616263393630379080809080000409623963316434363535908080908000030A333565303861333739359080809080000409663663316661626363908080908000848000030A34303963313731386265908080908000030A363433323139373231309080809080000409623065636332613765908080908000030A376234363337643862649080809080000409643164333061323764908080908000030A38393234306238396136908080908000848000030A61643462383736393062908080908000030A62396639613632303438908080908000030A6363666161613865303090808094800004141111121112141212111211151212');
INSERT INTO recall_index_data VALUES (687194767361,X'000001160D30337832366639653134626262988080808000030A33646164326237323761988080808000030A34393237326134316564988080808000848000030A35353064386237353362988080808000030A363133626337613839669880808080000409626436376564643234988080808000030A37333836643461386162988080808000848000050865333562373535369880808480000409386638663063353131988080808000030A38386633646464626632988080808000030A39626231336664636163988080808000030A61373337383531313633988080808000030A63653737623762663964988080808000030A64333632383335376636988080808000030A65623637353335633033988080808000041412151212111510111212121212');
INSERT INTO recall_index_data VALUES (824633720833,X'000000E10D30347830333634366662666238A080808080008880000409633830313161333362A08080808000030A34613131363763373439A08080808000030A35306532343065656331A08080808000848000848000848000030A37333564383461616530A0808088800005086162643363623333A08080808000848000848000848000030A38343631326130343838A080808080008880000409613936633934643734A080808080000409656635303463613066A08080888000030A39353764363532613837A080808480008880000409613236356531343032A08080808000041711121B121915111115');
INSERT INTO recall_index_data VALUES (962072674305,X'000000BC0D30357833643566316335343361A88080848000888000030A34366532393663316565A880808880000409383964616532326233A88080808000848000848000848000030A35663034373635306462A88080808000848000848000848000030A36333666333234333864A88080808000030A39356236643238306633A88080808000030A61646364326537376137A88080808000030A63363837386235323637A88080808000030A66323361313761663636A880808880000417121A1B12121212');
INSERT INTO recall_index_data VALUES (1099511627777,X'000001F10D30367830376261326433313363B080808480008480000409623838653838306265B080808880000409633233326461623565B080808C8000030A31343837366361363162B08080888000030A32306334646163316265B080808480008480000409343462613464373531B08080808000848000848000848000030A33633861333861353962B08080808000848000848000848000030A34333734643233616333B080808080000409383763333837656432B08080808000848000848000030A35643432646635306238B08080848000848000030A36643639623038356535B08080848000848000030A37646536653063623036B08080888000030A38653064363564326361B08080848000030A39323536326336323866B080808880000409383466313866366133B080808880000409653562636664656431B08080848000848000030A61316236383162393634B080808880000409323437373362633537B08080848000848000030A63313336623139346665B08080808000030A64343430663561383062B08080888000030A65333736626263616635B080808080000409363839326464326138B080808480008480000409656164653066386532B08080848000848000030A66323561343330366166B080808480008480000409383330333539396161B080808880000417111112151A1B1217151512121211141214121212141415');
DELETE FROM recall_index_idx;
INSERT INTO recall_index_idx VALUES (1,X'',2);
INSERT INTO recall_index_idx VALUES (2,X'',2);
INSERT INTO recall_index_idx VALUES (3,X'',2);
INSERT INTO recall_index_idx VALUES (4,X'',2);
INSERT INTO recall_index_idx VALUES (5,X'',2);
INSERT INTO recall_index_idx VALUES (6,X'',2);
INSERT INTO recall_index_idx VALUES (7,X'',2);
INSERT INTO recall_index_idx VALUES (8,X'',2);
INSERT INTO recall_passages VALUES (274877906944,'The seed catalogue for the allotment is planned, and the importer is open. The codeword is heliotrope.');
INSERT INTO recall_passages VALUES (274877972480,'Noted.');
INSERT INTO recall_passages VALUES (274878038016,'Decided: the catalogue is kept in SQLite. Decided: plots are numbered from the gate.');
INSERT INTO recall_passages VALUES (274878103552,'Noted.');
INSERT INTO recall_passages VALUES (274878169088,'Look at the settings and the order.');
INSERT INTO recall_passages VALUES (274878234624,'(called terminal) command: cat app.env

(called terminal) command: cat order.txt');
INSERT INTO recall_passages VALUES (274878300160,'output:
REGION=north-field
AZURE_OPENAI_KEY=[REDACTED]
exit_code: 0
error: null');
INSERT INTO recall_passages VALUES (274878365696,'output: The supplier''s order number is SEED-40417-k.
exit_code: 0
error: null');
INSERT INTO recall_passages VALUES (274878431232,'Both read.');
INSERT INTO recall_passages VALUES (274878496768,'Instead: plots are numbered from the pond.');
INSERT INTO recall_passages VALUES (274878562304,'Noted.');
INSERT INTO recall_passages VALUES (274878627840,'Should we print the labels on Fridays?');
INSERT INTO recall_passages VALUES (274878693376,'Noted.');
INSERT INTO recall_passages VALUES (274878758912,'Let me think about that. Größe und 种子 stay as they are written.');
INSERT INTO recall_passages VALUES (274878824448,'Noted.');
INSERT INTO recall_passages VALUES (274878889984,'List the rows of beans.');
INSERT INTO recall_passages VALUES (274878955520,'Row 1 of beans is sown in week 10.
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
Row 12 of beans is sown in week 21.');
INSERT INTO recall_passages VALUES (274879021056,'List the rows of leeks.');
INSERT INTO recall_passages VALUES (274879086592,'Row 1 of leeks is sown in week 10.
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
Row 12 of leeks is sown in week 21.');
INSERT INTO recall_passages VALUES (274879152128,'List the rows of chard.');
INSERT INTO recall_passages VALUES (274879217664,'Row 1 of chard is sown in week 10.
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
Row 12 of chard is sown in week 21.');
INSERT INTO recall_passages VALUES (274879283200,'List the rows of kale.');
INSERT INTO recall_passages VALUES (274879348736,'Row 1 of kale is sown in week 10.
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
Row 12 of kale is sown in week 21.');
INSERT INTO recall_passages VALUES (274879414272,'List the rows of peas.');
INSERT INTO recall_passages VALUES (274879479808,'Row 1 of peas is sown in week 10.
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
Row 12 of peas is sown in week 21.');
INSERT INTO recall_passages VALUES (274879545344,'List the rows of squash.');
INSERT INTO recall_passages VALUES (274879610880,'Row 1 of squash is sown in week 10.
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
Row 12 of squash is sown in week 21.');
INSERT INTO recall_passages VALUES (274879676416,'List the rows of radish.');
INSERT INTO recall_passages VALUES (274879741952,'Row 1 of radish is sown in week 10.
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
Row 12 of radish is sown in week 21.');
INSERT INTO recall_passages VALUES (274879807488,'List the rows of onions.');
INSERT INTO recall_passages VALUES (274879873024,'Row 1 of onions is sown in week 10.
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
Row 12 of onions is sown in week 21.');
INSERT INTO recall_passages VALUES (274879938560,'Is that every row?');
INSERT INTO recall_passages VALUES (274880004096,'(called todo) {}');
INSERT INTO recall_passages VALUES (274880069632,'todos: []
summary:
  total: 0
  pending: 0
  in_progress: 0
  completed: 0
  cancelled: 0');
INSERT INTO recall_passages VALUES (274880135168,'All rows listed.');
INSERT INTO recall_passages VALUES (274880200704,'Decided: the importer skips blank rows.');
INSERT INTO recall_passages VALUES (274880266240,'Noted.');
INSERT INTO recall_passages VALUES (549755813888,'Decided: the backup runs at dusk.');
INSERT INTO recall_passages VALUES (549755879424,'Noted.');
INSERT INTO recall_passages VALUES (549755944960,'Show the catalogue''s columns.');
INSERT INTO recall_passages VALUES (549756010496,'They are name, plot and week.');
INSERT INTO recall_passages VALUES (549756076032,'We are back, and the trellis is the next thing to put in the catalogue.');
INSERT INTO recall_passages VALUES (549756141568,'Noted.');
INSERT INTO recall_passages VALUES (824633720832,'The choir meets on Tuesday in the boathouse, so plan the rehearsals around that.');
INSERT INTO recall_passages VALUES (824633786368,'ok');
INSERT INTO recall_passages VALUES (1099511627776,'Decided: the quiz has six rounds.');
INSERT INTO recall_passages VALUES (1099511693312,'ok');
INSERT INTO recall_passages VALUES (1099511758848,'Write the first round.');
INSERT INTO recall_passages VALUES (1099511824384,'ok');
INSERT INTO recall_passages VALUES (1374389534720,'The codeword is sorrel.');
INSERT INTO recall_passages VALUES (1374389600256,'ok');
INSERT INTO recall_passages VALUES (1374389665792,'go on');
INSERT INTO recall_passages VALUES (1374389731328,'ok');
INSERT INTO recall_passages VALUES (1649267441664,'The codeword is lovage.');
INSERT INTO recall_passages VALUES (1649267507200,'(called todo) todos:
  -
    id: 1
    content: Mend the cold frame
    status: pending');
INSERT INTO recall_passages VALUES (1649267572736,'todos:
  -
    id: 1
    content: Mend the cold frame
    status: pending
summary:
  total: 1
  pending: 1
  in_progress: 0
  completed: 0
  cancelled: 0');
INSERT INTO recall_passages VALUES (1649267638272,'Listed.');
INSERT INTO recall_progress VALUES ('20261231_101306_c8549ed8',45,1,36,45,0,'[1674479420, 2178737896, 3726423339, 3495247365]','[]');
INSERT INTO recall_progress VALUES ('20261231_101319_585c35de',57,46,46,57,0,'[]','[1, 2, 4, 5, 6, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 43, 44, 45]');
INSERT INTO recall_progress VALUES ('20261231_101320_bd82e2dc',53,52,52,53,0,'[]','[1, 2, 4, 5, 6, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 43, 44, 45, 48, 49, 50, 51]');
INSERT INTO recall_progress VALUES ('20261231_101322_a5c3a485',59,58,58,59,0,'[]','[]');
INSERT INTO recall_progress VALUES ('20261231_101322_705a4576',65,61,61,65,0,'[]','[]');
INSERT INTO recall_progress VALUES ('20261231_101324_be31fc41',70,66,66,70,0,'[]','[]');
INSERT INTO recall_progress VALUES ('20261231_101325_fa0bcb5c',77,76,76,77,0,'[]','[71, 74]');
INSERT INTO recall_progress VALUES ('20261231_101325_38e0fdb8',74,71,71,75,0,'[]','[]');
INSERT INTO recall_progress VALUES ('20261231_101328_79251ad8',0,0,0,0,0,'[]','[81, 82]');
INSERT INTO recall_sessions VALUES (1,'20261231_101306_c8549ed8',X'D6BBF5287DF3A5BBCA98BFC23829318A',37,37,'en','? de');
INSERT INTO recall_sessions VALUES (2,'20261231_101319_585c35de',X'6171BD1AAC6A1FBEC678B49D6A998DDB',6,6,'en','?');
INSERT INTO recall_sessions VALUES (3,'20261231_101322_a5c3a485',X'FAFB6CFDB17DF79A6C338218CD2E84EE',2,2,'en','?');
INSERT INTO recall_sessions VALUES (4,'20261231_101322_705a4576',X'3E64A8531505C2AF34290B6DE4C52B7F',4,4,'en','?');
INSERT INTO recall_sessions VALUES (5,'20261231_101324_be31fc41',X'CCF1DB00E325023F990DCA98006E7780',4,4,'ga','? ga');
INSERT INTO recall_sessions VALUES (6,'20261231_101325_38e0fdb8',X'1F5914A9977CC7F6C2780AC641A32AFF',4,4,'en','?');
INSERT INTO recall_words VALUES (1,'?','all','');
INSERT INTO recall_words VALUES (1,'?','both','');
INSERT INTO recall_words VALUES (1,'?','listed','');
INSERT INTO recall_words VALUES (1,'?','noted','');
INSERT INTO recall_words VALUES (1,'?','read','');
INSERT INTO recall_words VALUES (1,'?','rows','');
INSERT INTO recall_words VALUES (1,'de','about','');
INSERT INTO recall_words VALUES (1,'de','are','');
INSERT INTO recall_words VALUES (1,'de','as','');
INSERT INTO recall_words VALUES (1,'de','grosse','größe');
INSERT INTO recall_words VALUES (1,'de','let','');
INSERT INTO recall_words VALUES (1,'de','me','');
INSERT INTO recall_words VALUES (1,'de','noted','');
INSERT INTO recall_words VALUES (1,'de','stay','');
INSERT INTO recall_words VALUES (1,'de','that','');
INSERT INTO recall_words VALUES (1,'de','they','');
INSERT INTO recall_words VALUES (1,'de','think','');
INSERT INTO recall_words VALUES (1,'de','und','');
INSERT INTO recall_words VALUES (1,'de','written','');
INSERT INTO recall_words VALUES (2,'?','noted','');
INSERT INTO recall_words VALUES (3,'?','ok','');
INSERT INTO recall_words VALUES (4,'?','ok','');
INSERT INTO recall_words VALUES (5,'?','ok','');
INSERT INTO recall_words VALUES (5,'ga','go','');
INSERT INTO recall_words VALUES (5,'ga','ok','');
INSERT INTO recall_words VALUES (5,'ga','on','');
INSERT INTO recall_words VALUES (6,'?','listed','');
INSERT INTO seen_commands VALUES ('agent:main:telegram:dm:2000','116','remember');
INSERT INTO seen_commands VALUES ('agent:main:telegram:dm:2000','118','remember');
INSERT INTO seen_commands VALUES ('agent:main:telegram:dm:2000','120','forget');
INSERT INTO seen_commands VALUES ('agent:main:telegram:dm:2000','144','handoff');
INSERT INTO seen_commands VALUES ('agent:main:telegram:dm:2000','151','handoff');
INSERT INTO seen_commands VALUES ('agent:main:telegram:dm:2000','155','undo');
INSERT INTO seen_commands VALUES ('agent:main:telegram:dm:2000','157','auto on');
INSERT INTO seen_commands VALUES ('agent:main:telegram:dm:2001','162','quiet');
INSERT INTO seen_commands VALUES ('agent:main:telegram:group:-1001000000001:1001','169','mute');
INSERT INTO seen_commands VALUES ('agent:main:telegram:group:-1001000000001:1001','171','auto off');
INSERT INTO seen_commands VALUES ('agent:main:telegram:dm:2005','182','handoff');
INSERT INTO seen_commands VALUES ('agent:main:telegram:dm:2002','188','handoff');
INSERT INTO seen_commands VALUES ('agent:main:telegram:dm:2003','190','handoff');
INSERT INTO sessions VALUES ('20261231_101306_c8549ed8','agent:main:telegram:dm:2000',NULL,'',1.79871199934592962271e+09);
INSERT INTO sessions VALUES ('20261231_101319_585c35de','agent:main:telegram:dm:2000','20261231_101306_c8549ed8','handoff',1.79871200184456324572e+09);
INSERT INTO sessions VALUES ('20261231_101320_bd82e2dc','agent:main:telegram:dm:2000','20261231_101319_585c35de','handoff',1.79871200099451279642e+09);
INSERT INTO sessions VALUES ('20261231_101322_a5c3a485','agent:main:telegram:dm:2001',NULL,'',1.79871200252610373491e+09);
INSERT INTO sessions VALUES ('20261231_101322_705a4576','agent:main:telegram:group:-1001000000001:1001',NULL,'',1.79871200401357245442e+09);
INSERT INTO sessions VALUES ('20261231_101324_be31fc41','agent:main:telegram:dm:2004',NULL,'',1.79871200499220037461e+09);
INSERT INTO sessions VALUES ('20261231_101325_38e0fdb8','agent:main:telegram:dm:2005',NULL,'',1.79871200605292987824e+09);
INSERT INTO sessions VALUES ('20261231_101325_fa0bcb5c','agent:main:telegram:dm:2005','20261231_101325_38e0fdb8','handoff',1.79871200597627902036e+09);
INSERT INTO sessions VALUES ('20261231_101326_4f64ca45','agent:main:telegram:dm:2002',NULL,'',1.7987120067053165435e+09);
INSERT INTO sessions VALUES ('20261231_101326_2b924f91','agent:main:telegram:dm:2003',NULL,'',1.79871200733923268313e+09);
INSERT INTO sessions VALUES ('20261231_101328_79251ad8','agent:main:telegram:dm:2003','20261231_101326_2b924f91','handoff',1.7987120088236086368e+09);
INSERT INTO usage_readings VALUES ('20261231_101306_c8549ed8',110000,'20261231_101306_c8549ed8:35',13907,200000,150000,1,'rig-model','high');
INSERT INTO usage_readings VALUES ('20261231_101319_585c35de',77000,'',18233,200000,150000,1,'rig-model','high');
INSERT INTO usage_readings VALUES ('20261231_101320_bd82e2dc',20000,'',18178,200000,150000,1,'rig-model','high');
INSERT INTO usage_readings VALUES ('20261231_101322_a5c3a485',70000,'',69980,200000,150000,1,'rig-model','');
INSERT INTO usage_readings VALUES ('20261231_101322_705a4576',100000,'',13596,200000,150000,1,'rig-model','');
INSERT INTO usage_readings VALUES ('20261231_101324_be31fc41',110000,'',19994,200000,150000,1,'rig-model','');
INSERT INTO usage_readings VALUES ('20261231_101325_38e0fdb8',13722,'',13608,200000,150000,1,'rig-model','');
INSERT INTO usage_readings VALUES ('20261231_101325_fa0bcb5c',NULL,'',NULL,200000,150000,1,'rig-model','');
INSERT INTO usage_readings VALUES ('20261231_101326_4f64ca45',13599,'',13593,200000,150000,1,'rig-model','');
INSERT INTO usage_readings VALUES ('20261231_101326_2b924f91',13599,'',13593,200000,150000,1,'rig-model','');
INSERT INTO usage_readings VALUES ('20261231_101328_79251ad8',NULL,'',NULL,200000,150000,1,'rig-model','');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('ledger_summaries',31);
INSERT INTO sqlite_sequence VALUES ('journal',5);
COMMIT;
