PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE store (
    id TEXT NOT NULL,
    version INTEGER NOT NULL
);
INSERT INTO store VALUES ('a617f2eb6f1a239f', 10);
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    number INTEGER NOT NULL UNIQUE,
    repository TEXT NOT NULL, 
    workflow TEXT, 
    workflow_from TEXT, 
    head_seq BIGINT NOT NULL DEFAULT 0,
    head_hash TEXT NOT NULL DEFAULT '',
    memory_version BIGINT, 
    moved_to TEXT, 
    mover TEXT 
);
INSERT INTO projects VALUES ('shop', 1, 'shop', '{"name": "custom", "initial": "todo", "statuses": [{"id": "todo", "label": "todo"}, {"id": "doing", "label": "Being done", "active": true}, {"id": "review", "label": "review"}, {"id": "done", "label": "done", "terminal": true}, {"id": "dropped", "label": "dropped", "terminal": true, "failure": true}], "transitions": {"todo": ["doing", "dropped"], "doing": ["todo", "review", "done"], "review": ["doing", "done"], "done": [], "dropped": []}, "on_claim": "doing", "on_release": "todo", "on_done": "review", "on_merge": "done"}', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 63, '695e26d16e7061bef54ca7bda50218c6db2ca98dd872108da5511413753e697a', NULL, NULL, NULL);
INSERT INTO projects VALUES ('blog', 2, 'blog', NULL, NULL, 10, 'f822c0eb0563ad5fea26201d8255636329d0d98cea80f5bbfbaada96c78eaf80', 1798912457864, NULL, NULL);
CREATE TABLE clones (
    common TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    repository TEXT NOT NULL,
    main TEXT NOT NULL,
    origin TEXT,
    config_text TEXT,
    config TEXT NOT NULL, 
    workflow_text TEXT,
    access TEXT 
);
INSERT INTO clones VALUES ('/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'shop', 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', NULL, '[checks]
test = "! git grep --line-number BROKEN -- ''*.txt''"

[lanes.script]
command = ["sh", "-c", ". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/$TREADLE_TASK\""]

[lanes.judge]
command = ["sh", "-c", ". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""]

[lanes.spent]
command = ["sh", "-c", ". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/spent\""]

[run]
lane = "script"
merge = "auto"
rounds = 1
sandbox_write = ["/tmp/treadle-release/test_fill_postgresql_0/scripts"]
reviewers = ["judge"]

[plan_gate]
seats = ["judge"]
', '{}', 'statuses:
  - todo
  - {id: doing, label: Being done, active: true}
  - review
  - {id: done, terminal: true}
  - {id: dropped, terminal: true, failure: true}
transitions:
  todo: [doing, dropped]
  doing: [todo, review, done]
  review: [doing, done]
', NULL);
INSERT INTO clones VALUES ('/tmp/treadle-release/test_fill_postgresql_0/blog/.git', 'blog', 'blog', '/tmp/treadle-release/test_fill_postgresql_0/blog', '/tmp/treadle-release/test_fill_postgresql_0/origin.git', NULL, '{}', NULL, NULL);
INSERT INTO clones VALUES ('@ana.52d7bd04:/tmp/treadle-release/test_fill_postgresql_0/ana/shop/.git', 'blog', 'blog', '@ana.52d7bd04:/tmp/treadle-release/test_fill_postgresql_0/ana/shop', '/tmp/treadle-release/test_fill_postgresql_0/origin.git', NULL, '{}', NULL, NULL);
CREATE INDEX clones_by_origin ON clones (origin);
CREATE TABLE homes (
    project TEXT NOT NULL,
    machine TEXT NOT NULL,
    PRIMARY KEY (project, machine)
);
INSERT INTO homes VALUES ('shop', 'b55072c0');
INSERT INTO homes VALUES ('blog', 'b55072c0');
CREATE TABLE events (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    format INTEGER NOT NULL,
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    handle TEXT NOT NULL,
    kind TEXT NOT NULL,
    task BIGINT,
    data TEXT NOT NULL,
    hash TEXT NOT NULL,
    texts TEXT, 
    PRIMARY KEY (project, seq)
);
INSERT INTO events VALUES ('shop', 1, 1, 1798912455239, 'operator', 'operator', 'project.create', NULL, '{}', 'dedeeeb96deff449033cda9161baa73b0e49578157642453e73d0372a8053219', NULL);
INSERT INTO events VALUES ('shop', 2, 1, 1798912455242, 'operator', 'operator', 'project.clone', NULL, '{"repository":"shop"}', 'd2d17b9ee77bba5ceecb5dd2bf3e21899f753621655cd00108e0aaa26b0de459', NULL);
INSERT INTO events VALUES ('shop', 3, 1, 1798912455266, 'operator', 'operator', 'project.workflow', NULL, '{"digests":{"definition":"595b371bbd485c21e7c022941568f3baae265ba943bb062c16b5a6a580f5a6a5"}}', '9ee3281147a599456d7eea9a4100851343d54bb5aca45815719751113d560b70', '{"definition":["70bcacaff92b0ee63b709093","{\"name\": \"custom\", \"initial\": \"todo\", \"statuses\": [{\"id\": \"todo\", \"label\": \"todo\"}, {\"id\": \"doing\", \"label\": \"Being done\", \"active\": true}, {\"id\": \"review\", \"label\": \"review\"}, {\"id\": \"done\", \"label\": \"done\", \"terminal\": true}, {\"id\": \"dropped\", \"label\": \"dropped\", \"terminal\": true, \"failure\": true}], \"transitions\": {\"todo\": [\"doing\", \"dropped\"], \"doing\": [\"todo\", \"review\", \"done\"], \"review\": [\"doing\", \"done\"], \"done\": [], \"dropped\": []}, \"on_claim\": \"doing\", \"on_release\": \"todo\", \"on_done\": \"review\", \"on_merge\": \"done\"}"]}');
INSERT INTO events VALUES ('shop', 4, 1, 1798912455267, 'operator', 'operator', 'task.create', 1, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"d0c740fbe5288bdecc4d00c1ea2dd2d20f626a24fb0c574671cd0c9dfd3cb30c","body":"37303522bf918b3964dbcd35075ff7547d66291b1d819cf4dc70094aabefa894"}}', '586cc4a7533fff77847bff0c2fabda82ea980dd236fcd2fe52f8658c3ff71b9b', '{"title":["d42c6434884cc024a379e17f","Count to one"],"body":["959c1a7ab60db92acadcad7d",""]}');
INSERT INTO events VALUES ('shop', 5, 1, 1798912456035, 'operator', 'operator', 'run.stage', NULL, '{"run":1,"task":1,"digest":"435b20cbcd1060fa16ab4c09d75da39ee4a576ba556286996f48d50604ae4546"}', '609077960b85af75e61f11ab0aba70460c95b9f5329d061f33f1e7ebd24e152f', NULL);
INSERT INTO events VALUES ('shop', 6, 1, 1798912456038, 'operator', 'operator', 'run.fire', NULL, '{"run":1,"digest":"435b20cbcd1060fa16ab4c09d75da39ee4a576ba556286996f48d50604ae4546"}', 'eb1b176ba5d10da747dfa2fa998d8039c1fa633cddecb81018dc9e60ce8c09ed', NULL);
INSERT INTO events VALUES ('shop', 7, 1, 1798912456042, 'operator', 'operator', 'task.claim', 1, '{"rev":2,"set":{"status":"doing","assignee":"c77828ad4933e7bb","claimed_at":1798912456042},"from":"todo","holder":"run-1"}', '4cab611d92c587300f068c3ecd6ef3accbc01c478b6c3bda3ef8593562bbe36d', NULL);
INSERT INTO events VALUES ('shop', 8, 1, 1798912456271, 'c77828ad4933e7bb', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"script","role":"write","epoch":2,"excuse":null,"ended":"exit","status":0}', '2c3dedc1f258f9a7e321ab973f2c55f43445e4c39525a8ed4c84de374d2f44b6', NULL);
INSERT INTO events VALUES ('shop', 9, 1, 1798912456272, 'c77828ad4933e7bb', 'run-1', 'run.report', NULL, '{"run":1,"round":1,"digests":{"report":"de33e5a05899d81cc574454c59d7daf5a3f18a85ea382342676d8eeda2e68d09"}}', '3e0aac3e2610679353eb6d6377d794f9fced7006ebbb4c8f515f93d37079b3b2', '{"report":["a038a0dc9ef0767a2c09574b",""]}');
INSERT INTO events VALUES ('shop', 10, 1, 1798912456305, 'c77828ad4933e7bb', 'run-1', 'run.commit', NULL, '{"run":1,"commit":"94adaba8af4c529d04e8dabe36925eac976f20b7"}', 'aae20fd14d6d6ef2ac752591e3623c77b79de8daa6ca180e6c0a2ff08ca6e0c8', NULL);
INSERT INTO events VALUES ('shop', 11, 1, 1798912456347, 'c77828ad4933e7bb', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"credentials","commit":"94adaba8af4c529d04e8dabe36925eac976f20b7","outcome":"pass"}', '1591c7bc23131f7aed55e566ace04ce028ae647b2d8d4c0a9a7491e244d68cc5', NULL);
INSERT INTO events VALUES ('shop', 12, 1, 1798912456353, 'c77828ad4933e7bb', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"diff","commit":"94adaba8af4c529d04e8dabe36925eac976f20b7","outcome":"pass"}', 'bf8b18a1e9f82cf4dcd11b068624c9e3265b613edff72016e49f3bd491964d48', NULL);
INSERT INTO events VALUES ('shop', 13, 1, 1798912456387, 'c77828ad4933e7bb', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"check:test","commit":"94adaba8af4c529d04e8dabe36925eac976f20b7","outcome":"pass","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2","sandbox":null}', 'e09818f9470322b55ed3edfe6a6955f34096a31f4749284ee30ddd25c2dc4266', NULL);
INSERT INTO events VALUES ('shop', 14, 1, 1798912456405, 'c77828ad4933e7bb', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"settings","commit":"94adaba8af4c529d04e8dabe36925eac976f20b7","outcome":"pass"}', '455bdfa9396565c39a1d62e9b4958e55cd2b4793ffaca89a779b46f7a9531f95', NULL);
INSERT INTO events VALUES ('shop', 15, 1, 1798912456444, 'c77828ad4933e7bb', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"judge","role":"review","epoch":2,"excuse":null,"ended":"exit","status":0}', '32b9c8d1bcbe762ad99f39233da7fbefe4044010103fce99fadb05c4af4149b8', NULL);
INSERT INTO events VALUES ('shop', 16, 1, 1798912456450, 'c77828ad4933e7bb', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"review:judge","commit":"94adaba8af4c529d04e8dabe36925eac976f20b7","outcome":"pass","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2"}', '3875c734daa2791d2dd2c5038ffc93d294c16f03445cd2518f5b120dc1a68733', NULL);
INSERT INTO events VALUES ('shop', 17, 1, 1798912456465, 'c77828ad4933e7bb', 'run-1', 'run.pass', NULL, '{"run":1,"commit":"94adaba8af4c529d04e8dabe36925eac976f20b7","files":1,"added":1,"removed":0}', '108d86a6947c97b083d478321fb66ad3956355065a246fb48139b717a6916d01', NULL);
INSERT INTO events VALUES ('shop', 18, 1, 1798912456466, 'c77828ad4933e7bb', 'run-1', 'task.move', 1, '{"rev":3,"set":{"status":"review"},"from":"doing"}', '041277bc078769ddd32666a3edbc7df01eaa0ae88d85938bef6b021e2f7dd812', NULL);
INSERT INTO events VALUES ('shop', 19, 1, 1798912456510, 'c77828ad4933e7bb', 'run-1', 'run.receipt', NULL, '{"run":1,"task":1,"digest":"435b20cbcd1060fa16ab4c09d75da39ee4a576ba556286996f48d50604ae4546","state":"merged","reason":null,"base":"308dade0821a8e1cc261303c53c063fa1a2dc5c2","head":"94adaba8af4c529d04e8dabe36925eac976f20b7","merged":"8dbabab338e444d64276219ce4199cf42dbc3703","pr":null,"round":1,"files":1,"added":1,"removed":0,"seconds":0,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"af7ec4601a7d3144a95b24697356a300e4793c5473b1cecd3954f1787a3182d0"}}', '41731c78037ff788096ba2e147040089be056a071d5db24d6fc94a2ef6a0d0a3', '{"detail":["0d4592923f907899a65d7065","It is in main as 8dbabab338."]}');
INSERT INTO events VALUES ('shop', 20, 1, 1798912456511, 'c77828ad4933e7bb', 'run-1', 'task.merge', 1, '{"rev":4,"set":{"status":"done","branch":"treadle/R-0001-count-to-one","assignee":null,"claimed_at":null},"from":"review","former":"run-1","digests":{"why":"385c82937b8f9a8153ea5f5900f8297cccd5d620caaf8db2ad214b7a14ad7145"}}', '1c72835456e73a5bf877e8753a544778060b17579540ab7c8e82f97bd61fadd3', '{"why":["102c84f12f85433aa30291bf","R-0001 merged"]}');
INSERT INTO events VALUES ('shop', 21, 1, 1798912456551, 'operator', 'operator', 'task.create', 2, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"09f81c2fb2cdbdf93c5e3896960024a811e559f67394e0ed8036a85450cd6bf3","body":"f80e86b85fa36dba65424eecd1abc54e2b6e39c0d110b10be5b1b11ff91b190e"}}', 'ea9ee769ec398f33c59272eb0686038967e385594eb88c127e24b962cb0798f9', '{"title":["fe99a90f8d8b1f3b9c61f084","Count to two"],"body":["f78a9d0deaf0c5f7c4b85e1c",""]}');
INSERT INTO events VALUES ('shop', 22, 1, 1798912456593, 'operator', 'operator', 'run.stage', NULL, '{"run":2,"task":2,"digest":"f274c81c537a10fc3efdf2db942a0eac2920e399928a853b82e53416f64993a0"}', 'ceb2c094f9fa8912a6272fe9a89df790a49203ce90f451ca2c4b6230559115af', NULL);
INSERT INTO events VALUES ('shop', 23, 1, 1798912456596, 'operator', 'operator', 'run.fire', NULL, '{"run":2,"digest":"f274c81c537a10fc3efdf2db942a0eac2920e399928a853b82e53416f64993a0"}', 'ad9fe0192ae5a4e8718296f3bcc8ac5577e9a7df7648d5bc54b442ec934dbea6', NULL);
INSERT INTO events VALUES ('shop', 24, 1, 1798912456599, 'operator', 'operator', 'task.claim', 2, '{"rev":2,"set":{"status":"doing","assignee":"b94a0f61baac1b64","claimed_at":1798912456599},"from":"todo","holder":"run-2"}', 'b432a2ac336c8a9f166739a27561a1ec816bc5083bdae7371781baff87234a08', NULL);
INSERT INTO events VALUES ('shop', 25, 1, 1798912456727, 'b94a0f61baac1b64', 'run-2', 'run.launch', NULL, '{"run":2,"lane":"spent","role":"write","epoch":2,"excuse":"quota","ended":"exit","status":75}', 'b9f6f7de0e3c2834e1ff5fe55a650ae798016adb05b8eff2e1980b4b4abc270c', NULL);
INSERT INTO events VALUES ('shop', 26, 1, 1798912456727, 'b94a0f61baac1b64', 'run-2', 'lane.pause', NULL, '{"lane":"spent","resumes_at":1798914256727}', '790031c4086ca0781f21d0e06100ec3059c19b69db737bbde8f8a36b8d3b6689', NULL);
INSERT INTO events VALUES ('shop', 27, 1, 1798912456737, 'b94a0f61baac1b64', 'run-2', 'run.receipt', NULL, '{"run":2,"task":2,"digest":"f274c81c537a10fc3efdf2db942a0eac2920e399928a853b82e53416f64993a0","state":"failed","reason":"agent_error","base":"8dbabab338e444d64276219ce4199cf42dbc3703","head":"8dbabab338e444d64276219ce4199cf42dbc3703","merged":null,"pr":null,"round":1,"files":0,"added":0,"removed":0,"seconds":0,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"4568bdcc4658aac47e5e2b9b6177af9240adc3c5fd3b7ac8c825e0fd8a31bc1f"}}', '9dbec6f702a9902668135231060b257193be39b582da79ddebe344dbcd67168f', '{"detail":["ee47416dc25c7355c62c6049","spent is out of quota, and now paused."]}');
INSERT INTO events VALUES ('shop', 28, 1, 1798912456738, 'b94a0f61baac1b64', 'run-2', 'task.release', 2, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null},"from":"doing","former":"run-2","digests":{"why":"22de226a84af4ff771d27ddc2b7493764542a3d8e25c1f99e3028443e19972b9"}}', 'ce03aa41524a5fdafc81d1699817cf482983c43ae4d1b9415bae6dccbc499898', '{"why":["75a45bf123046a170335dbdd","R-0002 failed: agent_error"]}');
INSERT INTO events VALUES ('shop', 29, 1, 1798912456772, 'operator', 'operator', 'task.create', 3, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":["pay"],"after":[]},"digests":{"title":"29e58cf40cd440aa0c316ab9e2bd2230d4d1ab6e0aa761fbe53a8e58f470ad90","body":"2f1d317edc55ecbf60b7e5717b53a0be670f3fa581261d66d43fcc793f771f19"}}', '9d64b6ae44935cdbb21ad734f204eff763d7ad2a1df185dd21edfbb55b893f3d', '{"title":["2f85d28e65188a927c42da89","Repair the checkout"],"body":["d31f4d85e5e46f758da84407","Zoë''s café 🙂\n\n    indented"]}');
INSERT INTO events VALUES ('shop', 30, 1, 1798912456780, 'operator', 'operator', 'task.create', 4, '{"rev":1,"set":{"status":"todo","priority":1,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[3]},"digests":{"title":"a1f0640613585a9890e2e2df1d8c74948c45fe58e8789c3878b938e1c8d3e550","body":"d04a4f3c85891e3a41704e82a80ba88b7d63d1b25408e06b56684145f9de72df"}}', '0bebb9fa4e5b84e53d918038d150cb65751bf9afbd0778940c97835408a6ced5', '{"title":["e7a8301e4c57bff1cea89f4b","Announce it"],"body":["b7b1e9f409eabcbefb71084a",""]}');
INSERT INTO events VALUES ('shop', 31, 1, 1798912456785, 'operator', 'operator', 'task.create', 5, '{"rev":1,"set":{"status":"todo","priority":2,"parent":3,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"1c0a3761504b9c4d0120fc5f83c7535f56493dd1a747251465754acbd443377b","body":"f3fd1feab31f3e9fa8a1de2755011ffb1797496444d2f6d87880c3763ed6896b"}}', '1c80dc73513056d4b08cb8beb318f80e672dc60a14c40bb58746fb93782ed019', '{"title":["188e7e9e5d521ed15fa1c4c0","Round the tax"],"body":["afde8bcc5cfef0c922690d89",""]}');
INSERT INTO events VALUES ('shop', 32, 1, 1798912456789, 'operator', 'operator', 'task.create', 6, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"4887ef317edf83e1d9d72db487116fa31a3cd2755dad28a16a0011c03355e1ed","body":"71dc0e2feaa66a5ff2315ea8f2a02b2ca87a03b77bc3a4a9567b55faea9f960c"}}', 'e67d3cad3c56886b5418bdb81fe02e0efe87ba861b749bf5582d97a9b53c9aca', '{"title":["155859298e2921df8e510a4f","Take cheques"],"body":["765238471861a60618a9f57c",""]}');
INSERT INTO events VALUES ('shop', 33, 1, 1798912456793, 'operator', 'operator', 'task.move', 6, '{"rev":2,"set":{"status":"dropped"},"from":"todo"}', '0f282873163956b2709d981744e8462ed24003664142f5d12ea35f0f3bd0812b', NULL);
INSERT INTO events VALUES ('shop', 34, 1, 1798912456798, 'operator', 'operator', 'task.create', 7, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":"now","criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"080b41d07a5ad81640d5fe7915d9f62741f1fe122f2ff7a00c49c6535678641c","body":"789a6381a3079753feb9fc5e52f21b20b98780f5693b6eb448217f54bc33e474"}}', '538e9afb0dd5e78c4cf644e548eddd7016ab77dc00f3b0f66135c77ba0755436', '{"title":["af00997a6f2c284e0de22935","Passkeys"],"body":["65bbdeaf543344bb3768e68e","Sign in without a password"]}');
INSERT INTO events VALUES ('shop', 35, 1, 1798912456815, 'operator', 'operator', 'plan.submit', NULL, '{"id":"T-0007","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","digests":{"plan":"2faeca3c65d32b83759f0db794af46f8d8867cb40184c39a4489b1573ea0f0b1"}}', '7161c87404724a6c1d04e616bb07bb4f5680f3d72f79e4187d9bb7d845da3248', '{"plan":["056fe06ddd3e44cc4810bd1d","1. Store credentials.\n"]}');
INSERT INTO events VALUES ('shop', 36, 1, 1798912456887, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"judge","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","tries":1,"cost_usd":null}', '9a50f957752b4ffe82fa31d638d2271b8bf76ce736f150d7a7a925be13fe2e1a', NULL);
INSERT INTO events VALUES ('shop', 37, 1, 1798912456888, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"plan","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","seats":[36],"round":1,"is_last":false}', '72c64ca5031ebb045d57872f5890934e2c07915fa9cf3e184360ce8e82d7ede6', NULL);
INSERT INTO events VALUES ('shop', 38, 1, 1798912456893, 'operator', 'operator', 'task.create', 8, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"5e734a43b760da9153618a149ae7e033c939221e727b01ffd51b98fc75dec4c8","body":"f4e96185127dddb08dadb949dc6acf6651221117b06e03692c126d10dbd1d3d1"}}', '6245876983473ba90e6f2a81f4a99e916489246146a9e64289b48514a5061944', '{"title":["1d4cc699098dd54972f57d9d","Tidy the login"],"body":["e4a4e303b62a04ce50e39bd8",""]}');
INSERT INTO events VALUES ('shop', 39, 1, 1798912456906, '53f34c1956a0b3fc', 'builder', 'task.claim', 5, '{"rev":2,"set":{"status":"doing","assignee":"53f34c1956a0b3fc","claimed_at":1798912456906,"repository":"shop","touches":["src/**"]},"from":"todo","holder":"builder"}', '5bf05982eb7346e66289ea323d2b8dd2befabbafc8a79dd9e6668663b1e73f58', NULL);
INSERT INTO events VALUES ('shop', 40, 1, 1798912456916, '53f34c1956a0b3fc', 'builder', 'task.handoff', 5, '{"rev":3,"set":{},"digests":{"note":"1e0533bd1627f25df25fb90514d443ecb35796912df911479f07163a9a2995c0","handoff":"e503fb39f5c27b3b598b2affdadb711fca625c4858d756974800defb72738132"}}', 'a13d473a6f062f8d79559d3ce9343991a86ffdd341e8146b67e20ba451c30d1c', '{"note":["836c60022a2f77f0855cdd15","Halves go to the even cent"],"handoff":["9d8a90e7f8987803751f05c3","rounding"]}');
INSERT INTO events VALUES ('shop', 41, 1, 1798912456931, 'operator', 'operator', 'task.import', 9, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"times":{"created_at":1798912456929,"updated_at":1798912456929},"import":"beads","digests":{"title":"7eae723702779401e3cc10e663a0e1550ae1e04aff6e96c234d5c351e9787364","body":"9f04ea8b34ae1528fd53f0d75da1aa40368b9357d4fcef63583fd174dfbf89d7","past":"298b004dcd9debea6cf39ac03f4e2b973e1f02a8e0070fab8f5f975664eb3544"}}', 'f09eb1755f905cfa2ab603c70365296df4ee904354ac273bb690feeb1151da09', '{"title":["72b6621a2326dbe5c512c46d","Gift cards"],"body":["0b9f3d30992400eb139877e1",""],"past":["f08f851bb10e65b32c55300b","[{\"action\":\"create\",\"at\":1798912456929,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 42, 1, 1798912456931, 'operator', 'operator', 'task.import', 10, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[9]},"times":{"created_at":1798912456929,"updated_at":1798912456929},"import":"beads","digests":{"title":"9b839cce6d9c7385fb402b57842d4fe0f9a4a1c6690b4f9c606f7c79e2fd8be0","body":"b1f09063b725b6028fbabf26ea9f9d3fa310e95747ca5836901c72688600c115","past":"4520f511ece6c0240c8b7370e4247a66eefaf703a6fe323f38749fbfb6f53270"}}', '63af2e28d943c70ad24fdb9145bcc5966f69cd15911355ab9c5ee17b1bade456', '{"title":["99608c3ef1d08655bf629f56","Gift wrap"],"body":["4ac5230856f59f1727da91b8",""],"past":["32ec6e1687767cf4ceb159a8","[{\"action\":\"create\",\"at\":1798912456929,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 43, 1, 1798912457253, '64bc6cf0b11f4e7d', 'claude-1', 'task.claim', 3, '{"rev":2,"set":{"status":"doing","assignee":"64bc6cf0b11f4e7d","claimed_at":1798912457253,"minutes":45,"repository":"shop","touches":["src/cart.py"]},"from":"todo","holder":"claude-1"}', '25a65908839330f169800637b9ccf6ad8f5ea6c5dd35bb246dab1cd6b3781dfd', NULL);
INSERT INTO events VALUES ('shop', 44, 1, 1798912457315, '69df6a1c57860b9e', 'codex-1', 'task.claim', 8, '{"rev":2,"set":{"status":"doing","assignee":"69df6a1c57860b9e","claimed_at":1798912457314,"minutes":45,"repository":"shop","touches":["src/auth/**"],"exclusive":true},"from":"todo","holder":"codex-1"}', 'fbe877350bad8074ffbdc10fd536b985f43f67d629cfca5c1f9158c8395ef38e', NULL);
INSERT INTO events VALUES ('shop', 45, 1, 1798912457468, '64bc6cf0b11f4e7d', 'claude-1', 'agent.report', NULL, '{"digests":{"stage":"066de376ec38a57544f8bcdaaf83dfe7d2fca7e9c337322ab24a06fa81e2d3ab","note":"302c8339c376589db977c7e6e6134adb05703cd703e9eeea1571097359cf71c9"}}', '90a93962b615f25d9aaaa5eaa0f7f575a813ce0024b00100e46e6eaa6582ef5f', '{"stage":["5703414754c3773a007ea28b","testing"],"note":["ddc353bdf2cbf839e16dcf1d","Nearly there"]}');
INSERT INTO events VALUES ('shop', 46, 1, 1798912457493, '64bc6cf0b11f4e7d', 'claude-1', 'rotation.open', NULL, '{"id":"H-0001","host":"claude","claims":["T-0003"],"runs":[],"session":"claude:7c70af68-b595-4ce9-88dd-f7fa66d8a738","orchestrates":true,"digests":{"goal":"fc1e5f5b0166fb005954d45f1c650a80916847da909d7c19aa7d17324ffedf73","remaining":"ed79ba142111e237d775aad9c8a1f64d350b25eb4da444b41ff7d5248c890215","step1":"b928fef0ba18fc5e88e94da45613485a371898b9c1d9c35363ebb78dad585f39"}}', '3208119d664fb76064d49ec38ce601aeb9856a9c69e06d3d46aff17e5e3668f0', '{"goal":["6d917063031d2ec63c82a587","Refunds"],"remaining":["5b1e17563010af26343ac252","The tests"],"step1":["894602b4a1dffe8193ad5096","Merge"]}');
INSERT INTO events VALUES ('shop', 47, 1, 1798912457512, '69df6a1c57860b9e', 'codex-1', 'task.release', 8, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false},"from":"doing","former":"codex-1","digests":{"why":"e67c4f4bf53804e4e727fdd2c57fec8309dff997828281700281ffa013a8f3b1"}}', 'f9fa5bfa971ac27f477f104bc9a81cc5f6d93f42d4be667d83ffe9d3d36069b6', '{"why":["84816862e7d0e5197d704201","the session ended"]}');
INSERT INTO events VALUES ('shop', 48, 1, 1798912457540, '02ee06c926fa3e03', 'author', 'task.create', 11, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":["A used voucher is refused"],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"2fbf3518ad9cdfc4847b8b7578a86a4144f0253e1ba3ec559e7b2595d3a2a131","body":"157aae918d54563da8368e6f519f20e88c89c4e44d0bb0ac50553622d8ca5554"}}', '0611e67432257a5cf3ccb2955c590068452c9543ce97be948ba9ad7b7e92c649', '{"title":["99b3a77133366439db8f1883","Take vouchers"],"body":["9d7f3da56ecefc52264a3b44",""]}');
INSERT INTO events VALUES ('shop', 49, 1, 1798912457545, '02ee06c926fa3e03', 'author', 'task.claim', 11, '{"rev":2,"set":{"status":"doing","assignee":"02ee06c926fa3e03","claimed_at":1798912457545},"from":"todo","holder":"author"}', '2912a5668569ceb168f543f6c2cf9510535c5fa57fdbf3d84502e5021ece0b53', NULL);
INSERT INTO events VALUES ('shop', 50, 1, 1798912457582, '02ee06c926fa3e03', 'author', 'task.finish', 11, '{"rev":3,"set":{"status":"review","branch":"vouchers","assignee":null,"claimed_at":null},"from":"doing","hand_in":{"author":"02ee06c926fa3e03","handle":"author","is_recorded":true,"work":{"repository":"shop","tip":"f41a142400dbd3eae0b7c48c087ea5c375b342f4","base":"8dbabab338e444d64276219ce4199cf42dbc3703","head":"f41a142400dbd3eae0b7c48c087ea5c375b342f4","snapshot":"f41a142400dbd3eae0b7c48c087ea5c375b342f4","is_snapshot_whole":true,"needs_merge":true,"ref":"refs/treadle/hand-ins/a617f2eb-1/T-0011","since":1798912457545,"files":1,"added":1,"removed":0,"includes":[],"held_with":[]}},"former":"author","digests":{"note":"8bb8c8c23a43c837d02e2a82bc21ff2193a004aa890fac62620dd524df479047","branch":"fb8311bc870a4bfcdae3709e0c34102b1e43daa162341522a42faa68abad631c","files":"eab00710578c10bc31054aa12a573e58f9ac78fa3492049136767cbb3ecbd550"}}', '1d8fbd56af1941877a1048eee5c585c6b4e1fb455d333d992146f386a957de82', '{"note":["d1e8a69f589c3b138cd46a84","No expiry yet"],"branch":["55a697f7fe4e5ef4d2251c14","vouchers"],"files":["b10854a04fff7c53798a498a","vouchers.py"]}');
INSERT INTO events VALUES ('shop', 51, 1, 1798912457594, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-q0vj2t8s","thread":"m-q0vj2t8s","to_project":"shop","to_actor":"53f34c1956a0b3fc","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"4cba9a56c44d54998714a99f3a03978b07552a64168b5c69bb9b801e8f5f51ba"}}', '4a776aff417c1803fa84cfb4158b6b3b6531498925f9af241b08cafac2df1e53', '{"body":["6184f54151db459481ef2ac8","Mind the tax"]}');
INSERT INTO events VALUES ('shop', 52, 1, 1798912457605, '53f34c1956a0b3fc', 'builder', 'mail.send', NULL, '{"id":"m-zfypr82c","thread":"m-q0vj2t8s","to_project":"shop","to_actor":"operator","kind":"message","to":"@operator","reply_to":"m-q0vj2t8s","digests":{"body":"fb9587b456a8ec97300a237f1a3f49dd3d2ac61377f6eba2267d3f0f17e7f86b"}}', 'ebb48d121ec2b6a9d577a099290d8c66bac07149bea192950cd141df4e38b979', '{"body":["bc69aaa8fdded66aa132d125","I will"]}');
INSERT INTO events VALUES ('shop', 54, 1, 1798912457614, 'operator', 'operator', 'text.redact', NULL, '{"event":53}', '0770f3416830903e46147dfd70696e4be8406124453bc5c701bd847b3f24653a', NULL);
INSERT INTO events VALUES ('shop', 53, 1, 1798912457610, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-vrcppx36","thread":"m-vrcppx36","to_project":"shop","to_actor":"53f34c1956a0b3fc","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"ac87232244fabe82bdcb4c4aa323c98ab56557df891cee7513931bb126f4579c"}}', '2485697ce1b0ae1f8fc20bf81477a348a6b2a75bc731ea1f6728dcc526dd9d61', '54');
INSERT INTO events VALUES ('shop', 58, 1, 1798912457633, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-ssvs3xeh","thread":"m-ssvs3xeh","to_project":"shop","to_actor":"53f34c1956a0b3fc","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"87fece6d6dddc7b21086d1172c4eab819db62958be0f27c7690f9606b0353af3","subject":"c4bc3da07dc5dd7f75cf103d848f36b5d4f2db1f449284321c1482124af9ca08"}}', '68778f0d5e6b3b3a32671f4bcdd4a53a38671016521280f6bad1cfff53e5eb85', '{"body":["2ac1d955a9d22b62cc4b5fa3","Euros"],"subject":["5c2ce03e0869afae038088cb","Q-0002 answered: Which currency?"]}');
INSERT INTO events VALUES ('shop', 59, 1, 1798912457633, 'operator', 'operator', 'question.answered', NULL, '{"num":2,"reply":"m-ssvs3xeh","chosen":null}', '0a23ec74bbac8a59de9698ed5e6e8057c748be48b7f650405567f676dfc9b080', NULL);
INSERT INTO events VALUES ('shop', 61, 1, 1798912457640, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-ec9zx66d","thread":"m-ec9zx66d","to_project":"shop","to_actor":"53f34c1956a0b3fc","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"9658ba13aa262392193713c456b2776ac11c839e2770d7f0af0f7db8073e1874","subject":"c040174cba556ca6a4e31282eabf7f4d855b589acd8cc0386a01502df1aedef1"}}', '3c4c64f2a135291ee84d9710e9208cada79d279e4ba7bb4f4caa12004dc01ea6', '{"body":["fbdccf1537b3a868a935c0e4","builder may publish the price list, once, until 2027-01-02T18:54:17.639Z. This message is not the grant: make the same request again, and go ahead only if that succeeds."],"subject":["1de19adf75166a69594dc3be","E-0001 approved"]}');
INSERT INTO events VALUES ('shop', 62, 1, 1798912457641, 'operator', 'operator', 'effect.approved', NULL, '{"num":1,"reply":"m-ec9zx66d","expires_at":1798916057639}', '6dc1b1b7ab3d2a9cb10648f55e021f1863824ff2637f5cb1cd1c450f990cb6fd', NULL);
INSERT INTO events VALUES ('shop', 63, 1, 1798912457644, 'operator', 'operator', 'access.denied', NULL, '{"host":"gemini"}', '695e26d16e7061bef54ca7bda50218c6db2ca98dd872108da5511413753e697a', NULL);
INSERT INTO events VALUES ('shop', 55, 1, 1798912457617, '53f34c1956a0b3fc', 'builder', 'notice.post', NULL, '{"expires_at":1798941257617,"digests":{"notice":"83474dc51cf2651c21bece7ca90f0f0824c876e25cf6b3af2bb54841d050063f"}}', '900fe6e73899e80575a6d0b9531e5733084cc74e02ad0e62a9ec3193fc5fcbc4', '{"notice":["a92a60192d47ab580fcaa0f7","Frozen on Friday"]}');
INSERT INTO events VALUES ('shop', 56, 1, 1798912457622, '53f34c1956a0b3fc', 'builder', 'question.open', NULL, '{"num":1,"blocks":[4],"digests":{"question":"515757c74a71025836b24c4a4176abab93f6b670964d97dfc57063da4d3c9145","option0":"81224d29370ddedb5f46b16e2c591ae4fffd84795f7d97bb5fe130ed8e32acc5","option1":"a3cf18d6d45f6ab0a94be4faabd3b836401a710d3ec3e15c5840b92bed440e3c"}}', 'd44981cb38294eb077f84d6c6fb718070c9911450b2a4d302c40365f1c2539d1', '{"question":["41d9b4dd5f7c5feb37a39a02","Which bank?"],"option0":["df543bc067e5453ad379a6a3","North"],"option1":["3da4a82e3f61eee1f5203bf3","South"]}');
INSERT INTO events VALUES ('shop', 57, 1, 1798912457628, '53f34c1956a0b3fc', 'builder', 'question.open', NULL, '{"num":2,"blocks":[],"digests":{"question":"5acd4f56bd16bb5bfb81f4a8a21a86879867f35ee515c0e58bf041de29d469e6"}}', '6440bfc3eeb216119e20ec24cd82f459504f1f9ac215b4f57cff8cde73721323', '{"question":["8d6c366f2d65413c6ce247eb","Which currency?"]}');
INSERT INTO events VALUES ('shop', 60, 1, 1798912457637, '53f34c1956a0b3fc', 'builder', 'effect.open', NULL, '{"num":1,"effect":"publish","digests":{"target":"fe5cfd41e31be82aa0c2fd5a1031515c8e4e876ca844b31587b8d9e2ad8b510e"}}', 'cc86d5bd9ea4309587201a882eb7662179a1a79a0d0c758d3cf44f22b7968fe5', '{"target":["b80bbd9d01dc255e5926985d","the price list"]}');
INSERT INTO events VALUES ('blog', 1, 1, 1798912457697, 'operator', 'operator', 'project.create', NULL, '{}', 'd4ef54cb4c80f9e4476f223f27a081d4ec68fe8fa3f6032d99efecbe1d5a9acb', NULL);
INSERT INTO events VALUES ('blog', 2, 1, 1798912457701, 'operator', 'operator', 'project.clone', NULL, '{"repository":"blog"}', 'a46d244763471cda279be357ee80bc561d2662717aa6eef4ac58b70823993aa6', NULL);
INSERT INTO events VALUES ('blog', 3, 1, 1798912457777, 'operator', 'operator', 'token.create', NULL, '{"id":"ana","owner":"ana","role":"agent"}', 'f22e77cc60797b5ba53ff36607f5b0eab594c7ad94d942820d3f58a788265ffc', NULL);
INSERT INTO events VALUES ('blog', 4, 1, 1798912457801, '97b4e956621504a1', 'ana', 'project.clone', NULL, '{"repository":"blog","token":"ana"}', 'b15217c8e42afc922f08c629a1abfe6f348aa8bcc6106dfe59b4af6f0cc98f81', NULL);
INSERT INTO events VALUES ('blog', 5, 1, 1798912457825, 'operator', 'operator', 'token.create', NULL, '{"id":"metrics","owner":"metrics","role":"agent"}', '696bd14ab8148e1362c6b5957e35d668fa10581b69e8d10d6213514c72d7993b', NULL);
INSERT INTO events VALUES ('blog', 6, 1, 1798912457833, 'operator', 'operator', 'token.revoke', NULL, '{"id":"metrics"}', 'a69c1c1bef7c487aa54b3eea0447f20d1d7036a446a5b1e6cb99b1d339b01160', NULL);
INSERT INTO events VALUES ('blog', 7, 1, 1798912457842, 'operator', 'operator', 'token.create', NULL, '{"id":"contractor","owner":"contractor","role":"agent"}', '16c519f7fe3260c8ddaa682d7f46b489f492ca7fe8950dc99bc603a62432944b', NULL);
INSERT INTO events VALUES ('blog', 8, 1, 1798912457853, '97b4e956621504a1', 'ana', 'task.create', 1, '{"rev":1,"set":{"status":"backlog","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"fd6ccaabe9d3dd18d1339fe64e576e3cb56e42c8a7c10af76b5e4ec453b51724","body":"2c9895524927acab9cb4071599cc526fbdd21ee12dea9304c128aec535bb55ff"},"token":"ana"}', 'aac04cc958dbe350755268e09a23f9848072ccac0d90162dff2173946724761c', '{"title":["717eddac0eb06cdee907755a","Write about the checkout"],"body":["dfe66b1839b9e3422e8a670b",""]}');
INSERT INTO events VALUES ('blog', 9, 1, 1798912457865, '97b4e956621504a1', 'ana', 'memory.write', NULL, '{"id":"ana:28a48e5f","token":"ana"}', '82bea4f8aa7704c281d1110233b1049373e2b9d47cceecf6022e557cb31e37f5', NULL);
INSERT INTO events VALUES ('blog', 10, 1, 1798912457873, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-kp37tj9f","thread":"m-kp37tj9f","to_project":"shop","to_actor":null,"kind":"request","to":"project:shop","reply_to":null,"digests":{"body":"d60ae61045ba80ccff1971f71f426e7174a06a2f44ea89841ee95b24aa4bd8d7"}}', 'f822c0eb0563ad5fea26201d8255636329d0d98cea80f5bbfbaada96c78eaf80', '{"body":["9fbc1023e4b26c9a8237e038","Send us the prices"]}');
CREATE INDEX events_by_task ON events (project, task, seq) WHERE task IS NOT NULL;
CREATE TABLE results (
    project TEXT NOT NULL,
    actor TEXT NOT NULL,
    operation TEXT NOT NULL,
    key TEXT NOT NULL,
    arguments TEXT NOT NULL, 
    result TEXT NOT NULL,
    expires_at BIGINT, 
    PRIMARY KEY (project, actor, operation, key)
);
INSERT INTO results VALUES ('shop', 'operator', 'task_add', 'once', '3d33d97cf5d9b27c1a616bf16ae9fe23c2098454a25d6ff829530e2806bd7e63', '{"id": "T-0004", "title": "Announce it", "status": "todo", "assignee": null, "rev": 1, "priority": 1, "ready": false, "after": ["T-0003"], "blocked_by": ["T-0003"], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "criteria": [], "claim": null, "created": "2027-01-02T17:54:16.780Z", "updated": "2027-01-02T17:54:16.780Z"}', NULL);
INSERT INTO results VALUES ('blog', '97b4e956621504a1', 'task_add', 'retry-cce6010a6eb6d4a007cf1fe0', 'a12fb80d98fafc9552edcc6e426407e2aed77152061889312095040d3a546199', '{"id": "T-0001", "title": "Write about the checkout", "status": "backlog", "assignee": null, "rev": 1, "priority": 2, "ready": true, "after": [], "blocked_by": [], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "criteria": [], "claim": null, "created": "2027-01-02T17:54:17.853Z", "updated": "2027-01-02T17:54:17.853Z"}', 1798998857857);
INSERT INTO results VALUES ('blog', '97b4e956621504a1', 'memory_write', 'retry-e685f77d187c58bc222ae8f6', '4a72388db8a119f11cb26e20e44bf5b5418e3d29c0e084f841e54a6c3564f2c1', '"ana:28a48e5f"', 1798998857865);
CREATE INDEX results_by_expiry ON results (project, expires_at) WHERE expires_at IS NOT NULL;
CREATE TABLE actors (
    id TEXT PRIMARY KEY,
    handle TEXT NOT NULL,
    folded TEXT NOT NULL UNIQUE, 
    numbered INTEGER NOT NULL DEFAULT 0, 
    session TEXT, 
    process TEXT,
    process_is_shared INTEGER NOT NULL DEFAULT 0,
    seen_at BIGINT NOT NULL,
    seen_boot TEXT NOT NULL,
    seen_awake BIGINT NOT NULL,
    ended INTEGER NOT NULL DEFAULT 0,
    role TEXT, 
    transcript TEXT, 
    context_window BIGINT, 
    owner TEXT DEFAULT '', 
    context_tokens BIGINT 
);
INSERT INTO actors VALUES ('operator', 'operator', 'operator', 0, NULL, NULL, 0, 1798912455237, 'gone', 39693451, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('c77828ad4933e7bb', 'run-1', 'run-1', 1, 'run:', NULL, 1, 1798912456199, 'gone', 39694413, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('b94a0f61baac1b64', 'run-2', 'run-2', 1, 'run:', NULL, 1, 1798912456652, 'gone', 39694866, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('53f34c1956a0b3fc', 'builder', 'builder', 0, NULL, NULL, 0, 1798912456901, 'gone', 39695114, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('64bc6cf0b11f4e7d', 'claude-1', 'claude-1', 1, 'claude:7c70af68-b595-4ce9-88dd-f7fa66d8a738', 'gone|32449|gone+3969514', 0, 1798912457222, 'gone', 39695435, 0, 'orchestrator', '/tmp/treadle-release/test_fill_postgresql_0/7c70af68-b595-4ce9-88dd-f7fa66d8a738.jsonl', NULL, '', NULL);
INSERT INTO actors VALUES ('69df6a1c57860b9e', 'codex-1', 'codex-1', 1, 'codex:63a2a8e5-004e-4e2d-9910-d572d54e26ec', NULL, 0, 1798912457285, 'gone', 39695499, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('02ee06c926fa3e03', 'author', 'author', 0, NULL, NULL, 0, 1798912457535, 'gone', 39695749, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('97b4e956621504a1', 'ana', 'ana', 0, NULL, NULL, 0, 1798912457807, '', 39696020, 0, NULL, NULL, NULL, 'ana', NULL);
INSERT INTO actors VALUES ('b6c0acfd7f6dcdac', 'metrics', 'metrics', 0, NULL, NULL, 0, 1798912457824, '', 39696038, 0, NULL, NULL, NULL, 'metrics', NULL);
INSERT INTO actors VALUES ('cfa50d9240ef8fc0', 'contractor', 'contractor', 0, NULL, NULL, 0, 1798912457841, '', 39696055, 0, NULL, NULL, NULL, 'contractor', NULL);
CREATE INDEX actors_by_process ON actors (process) WHERE process IS NOT NULL;
CREATE TABLE handle_counters (
    stem TEXT PRIMARY KEY,
    last BIGINT NOT NULL
);
INSERT INTO handle_counters VALUES ('claude', 1);
INSERT INTO handle_counters VALUES ('codex', 1);
CREATE TABLE sessions (
    id TEXT PRIMARY KEY, 
    actor TEXT NOT NULL
);
INSERT INTO sessions VALUES ('claude:7c70af68-b595-4ce9-88dd-f7fa66d8a738', '64bc6cf0b11f4e7d');
INSERT INTO sessions VALUES ('codex:63a2a8e5-004e-4e2d-9910-d572d54e26ec', '69df6a1c57860b9e');
CREATE TABLE tool_calls (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL,
    at BIGINT NOT NULL
);
CREATE TABLE presence (
    project TEXT NOT NULL,
    actor TEXT NOT NULL,
    worktree TEXT,
    branch TEXT,
    turn_started BIGINT NOT NULL DEFAULT 0,
    stage_seq BIGINT,
    turn_seq BIGINT,
    hooked_at BIGINT NOT NULL DEFAULT 0, 
    PRIMARY KEY (project, actor)
);
INSERT INTO presence VALUES ('shop', '53f34c1956a0b3fc', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798912456902, NULL, NULL, 0);
INSERT INTO presence VALUES ('shop', '69df6a1c57860b9e', '/tmp/treadle-release/test_fill_postgresql_0/side', 'side', 1798912457285, NULL, NULL, 1798912457285);
INSERT INTO presence VALUES ('shop', '64bc6cf0b11f4e7d', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798912457222, 45, NULL, 1798912457222);
INSERT INTO presence VALUES ('shop', '02ee06c926fa3e03', '/tmp/treadle-release/test_fill_postgresql_0/vouchers', 'vouchers', 1798912457536, NULL, NULL, 0);
INSERT INTO presence VALUES ('blog', '97b4e956621504a1', NULL, NULL, 1798912457852, NULL, NULL, 0);
CREATE INDEX presence_by_actor ON presence (actor, project);
CREATE TABLE said (
    session TEXT NOT NULL,
    topic TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (session, topic)
);
INSERT INTO said VALUES ('claude:7c70af68-b595-4ce9-88dd-f7fa66d8a738', 'briefing', 1798912457230);
INSERT INTO said VALUES ('codex:63a2a8e5-004e-4e2d-9910-d572d54e26ec', 'briefing', 1798912457294);
INSERT INTO said VALUES ('claude:7c70af68-b595-4ce9-88dd-f7fa66d8a738', 'claim shop 5 1798912456906', 1798912457343);
INSERT INTO said VALUES ('codex:63a2a8e5-004e-4e2d-9910-d572d54e26ec', 'edits 64bc6cf0b11f4e7d 1798912457359 src/cart.py', 1798912457383);
INSERT INTO said VALUES ('codex:63a2a8e5-004e-4e2d-9910-d572d54e26ec', 'claim shop 3 1798912457253', 1798912457383);
INSERT INTO said VALUES ('codex:63a2a8e5-004e-4e2d-9910-d572d54e26ec', 'claim shop 5 1798912456906', 1798912457383);
CREATE TABLE rotations (
    project TEXT NOT NULL,
    num BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    actor TEXT NOT NULL,
    session TEXT, 
    state TEXT NOT NULL,
    token TEXT UNIQUE NOT NULL, 
    folder TEXT NOT NULL, 
    PRIMARY KEY (project, num)
);
INSERT INTO rotations VALUES ('shop', 1, 46, '64bc6cf0b11f4e7d', 'claude:7c70af68-b595-4ce9-88dd-f7fa66d8a738', 'waiting', '62d5aa24fb65c29808a40ae4', '/tmp/treadle-release/test_fill_postgresql_0/shop');
CREATE INDEX rotations_by_actor ON rotations (actor, state);
CREATE TABLE tasks (
    project TEXT NOT NULL,
    num BIGINT NOT NULL,
    rev BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    status TEXT NOT NULL,
    priority INTEGER NOT NULL,
    parent BIGINT,
    source TEXT,
    pr BIGINT,
    branch TEXT,
    assignee TEXT,
    claimed_at BIGINT,
    minutes INTEGER,
    repository TEXT,
    touches TEXT NOT NULL,
    is_exclusive INTEGER NOT NULL,
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    band TEXT, 
    pile TEXT, criteria TEXT, 
    PRIMARY KEY (project, num)
);
INSERT INTO tasks VALUES ('shop', 1, 4, 1798912455267, 1798912456511, 'done', 2, NULL, NULL, NULL, 'treadle/R-0001-count-to-one', NULL, NULL, NULL, NULL, '[]', 0, 'Count to one', '', NULL, 'done  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 2, 3, 1798912456551, 1798912456738, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Count to two', '', NULL, 'todo  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 6, 2, 1798912456789, 1798912456793, 'dropped', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Take cheques', '', NULL, 'dropped  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 7, 1, 1798912456798, 1798912456798, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Passkeys', 'Sign in without a password', 'now', 'todo  -1: (deliverables)', NULL);
INSERT INTO tasks VALUES ('shop', 5, 3, 1798912456785, 1798912456916, 'doing', 2, 3, NULL, NULL, NULL, '53f34c1956a0b3fc', 1798912456906, NULL, 'shop', '["src/**"]', 0, 'Round the tax', '', NULL, 'doing 53f34c1956a0b3fc -1:', NULL);
INSERT INTO tasks VALUES ('shop', 9, 1, 1798912456929, 1798912456929, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift cards', '', NULL, 'todo  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 10, 1, 1798912456929, 1798912456929, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift wrap', '', NULL, 'todo  -1: todo', NULL);
INSERT INTO tasks VALUES ('shop', 3, 2, 1798912456772, 1798912457253, 'doing', 2, NULL, NULL, NULL, NULL, '64bc6cf0b11f4e7d', 1798912457253, 45, 'shop', '["src/cart.py"]', 0, 'Repair the checkout', 'Zoë''s café 🙂

    indented', NULL, 'doing 64bc6cf0b11f4e7d 45:', NULL);
INSERT INTO tasks VALUES ('shop', 8, 3, 1798912456893, 1798912457512, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Tidy the login', '', NULL, 'todo  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 11, 3, 1798912457540, 1798912457582, 'review', 2, NULL, NULL, NULL, 'vouchers', NULL, NULL, NULL, NULL, '[]', 0, 'Take vouchers', '', NULL, 'review  -1:', '["A used voucher is refused"]');
INSERT INTO tasks VALUES ('shop', 4, 1, 1798912456780, 1798912456780, 'todo', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Announce it', '', NULL, 'todo  -1: (answer) doing', NULL);
INSERT INTO tasks VALUES ('blog', 1, 1, 1798912457853, 1798912457853, 'backlog', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Write about the checkout', '', NULL, 'backlog  -1:', NULL);
CREATE INDEX tasks_in_order ON tasks (project, status, priority, num, assignee);
CREATE INDEX tasks_by_number ON tasks (project, num, status, priority);
CREATE INDEX tasks_held ON tasks (project, assignee, status) WHERE assignee IS NOT NULL;
CREATE INDEX tasks_by_parent ON tasks (project, parent, num) WHERE parent IS NOT NULL;
CREATE INDEX tasks_tracks ON tasks (project, band, num) WHERE band IS NOT NULL;
CREATE INDEX tasks_by_pile ON tasks (project, pile, priority, num);
CREATE INDEX tasks_with_paths ON tasks (project, repository) WHERE repository IS NOT NULL;
CREATE INDEX tasks_by_source ON tasks (project, source, num) WHERE source IS NOT NULL;
CREATE INDEX tasks_by_change ON tasks (project, status, updated_at, num);
CREATE TABLE dependencies (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    blocker BIGINT NOT NULL,
    task_status TEXT NOT NULL,
    blocker_status TEXT NOT NULL,
    PRIMARY KEY (project, task, blocker)
)
WITHOUT ROWID 
;
INSERT INTO dependencies VALUES ('shop', 4, 3, 'todo', 'doing');
INSERT INTO dependencies VALUES ('shop', 10, 9, 'todo', 'todo');
CREATE INDEX dependencies_by_blocker ON dependencies (project, blocker, task);
CREATE TABLE holds (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    question BIGINT NOT NULL,
    is_open INTEGER NOT NULL,
    PRIMARY KEY (project, task, question)
);
INSERT INTO holds VALUES ('shop', 4, 1, 1);
INSERT INTO holds VALUES ('shop', 5, 1, 0);
INSERT INTO holds VALUES ('shop', 5, 2, 0);
CREATE TABLE labels (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    label TEXT NOT NULL,
    PRIMARY KEY (project, task, label)
)
WITHOUT ROWID 
;
INSERT INTO labels VALUES ('shop', 3, 'pay');
CREATE INDEX labels_by_name ON labels (project, label, task);
CREATE VIRTUAL TABLE search USING fts5( 
    words, tokenize = "ascii tokenchars '_'", detail = none, columnsize = 0 
);
INSERT INTO search (words, rowid) VALUES ('_count _to _one t 0001 count to one', 4294967297);
INSERT INTO search (words, rowid) VALUES ('_count _to _two t 0002 count to two', 4294967298);
INSERT INTO search (words, rowid) VALUES ('_repair _the _checkout t 0003 repair the checkout pay zoe s cafe indented', 4294967299);
INSERT INTO search (words, rowid) VALUES ('_announce _it t 0004 announce it', 4294967300);
INSERT INTO search (words, rowid) VALUES ('_round _the _tax t 0005 round the tax halves go to even cent', 4294967301);
INSERT INTO search (words, rowid) VALUES ('_take _cheques t 0006 take cheques', 4294967302);
INSERT INTO search (words, rowid) VALUES ('_passkeys t 0007 passkeys sign in without a password', 4294967303);
INSERT INTO search (words, rowid) VALUES ('_tidy _the _login t 0008 tidy the login', 4294967304);
INSERT INTO search (words, rowid) VALUES ('_gift _cards t 0009 gift cards shop 1', 4294967305);
INSERT INTO search (words, rowid) VALUES ('_gift _wrap t 0010 gift wrap shop 2', 4294967306);
INSERT INTO search (words, rowid) VALUES ('_take _vouchers t 0011 take vouchers no expiry yet', 4294967307);
INSERT INTO search (words, rowid) VALUES ('_write _about _the _checkout t 0001 write about the checkout', 8589934593);
CREATE TABLE piles (
    project TEXT NOT NULL,
    pile TEXT NOT NULL,
    status TEXT NOT NULL,
    assignee TEXT,
    minutes INTEGER,
    size BIGINT NOT NULL,
    PRIMARY KEY (project, pile)
)
WITHOUT ROWID 
;
INSERT INTO piles VALUES ('blog', 'backlog  -1:', 'backlog', NULL, NULL, 1);
INSERT INTO piles VALUES ('shop', 'doing 53f34c1956a0b3fc -1:', 'doing', '53f34c1956a0b3fc', NULL, 1);
INSERT INTO piles VALUES ('shop', 'doing 64bc6cf0b11f4e7d 45:', 'doing', '64bc6cf0b11f4e7d', 45, 1);
INSERT INTO piles VALUES ('shop', 'done  -1:', 'done', NULL, NULL, 1);
INSERT INTO piles VALUES ('shop', 'dropped  -1:', 'dropped', NULL, NULL, 1);
INSERT INTO piles VALUES ('shop', 'review  -1:', 'review', NULL, NULL, 1);
INSERT INTO piles VALUES ('shop', 'todo  -1:', 'todo', NULL, NULL, 3);
INSERT INTO piles VALUES ('shop', 'todo  -1: (answer) doing', 'todo', NULL, NULL, 1);
INSERT INTO piles VALUES ('shop', 'todo  -1: (deliverables)', 'todo', NULL, NULL, 1);
INSERT INTO piles VALUES ('shop', 'todo  -1: todo', 'todo', NULL, NULL, 1);
CREATE VIEW sorting AS SELECT project, num, status, assignee, minutes, pile,
    status || ' ' || COALESCE(assignee, '') || ' ' || COALESCE(minutes, -1) || ':'
    || CASE WHEN band IS NULL THEN '' ELSE ' (deliverables)' END
    || COALESCE((
        SELECT MAX(' (answer)') FROM holds h
        WHERE h.project = t.project AND h.task = t.num AND is_open = 1
    ), '')
    || COALESCE((
        SELECT ' ' || group_concat(blocker_status, ' ') 

        FROM (
            SELECT DISTINCT blocker_status FROM dependencies d
            WHERE d.project = t.project AND d.task = t.num ORDER BY blocker_status
        ) AS blockers
    ), '') AS due
FROM tasks t;
CREATE TABLE track_plans (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    seq BIGINT NOT NULL, 
    digest TEXT NOT NULL,
    folder TEXT, 
    path TEXT, 
    main_digest TEXT, 
    rounds INTEGER NOT NULL, 
    verdict BIGINT, 
    PRIMARY KEY (project, task)
);
INSERT INTO track_plans VALUES ('shop', 7, 35, 'a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'plan.md', NULL, 0, 37);
CREATE TABLE alerts (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    task BIGINT NOT NULL,
    reason TEXT NOT NULL,
    told INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (actor, project, seq)
);
INSERT INTO alerts VALUES ('53f34c1956a0b3fc', 'shop', 43, 3, 'paths', 0);
INSERT INTO alerts VALUES ('53f34c1956a0b3fc', 'shop', 47, 8, 'released', 0);
CREATE INDEX alerts_by_task ON alerts (project, task);
CREATE TABLE parked (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    claim TEXT NOT NULL,
    PRIMARY KEY (actor, project, task)
);
INSERT INTO parked VALUES ('69df6a1c57860b9e', 'shop', 8, '{"status": "doing", "minutes": 45, "repository": "shop", "touches": ["src/auth/**"], "exclusive": true, "left_in": "todo"}');
CREATE TABLE watchers (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    actor TEXT NOT NULL,
    because BIGINT NOT NULL, 
    PRIMARY KEY (project, task, actor, because)
);
INSERT INTO watchers VALUES ('shop', 3, '53f34c1956a0b3fc', 5);
INSERT INTO watchers VALUES ('shop', 5, '64bc6cf0b11f4e7d', 3);
CREATE TABLE footprints (
    project TEXT NOT NULL,
    repository TEXT NOT NULL,
    path TEXT NOT NULL,
    worktree TEXT NOT NULL,
    actor TEXT NOT NULL,
    since BIGINT NOT NULL,
    head TEXT, 
    PRIMARY KEY (project, repository, path, worktree, actor)
);
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/shop', '64bc6cf0b11f4e7d', 1798912457359, '8dbabab338e444d64276219ce4199cf42dbc3703');
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/side', '69df6a1c57860b9e', 1798912457403, '8dbabab338e444d64276219ce4199cf42dbc3703');
CREATE TABLE workplaces (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    actor TEXT NOT NULL,
    PRIMARY KEY (project, worktree)
);
INSERT INTO workplaces VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '69df6a1c57860b9e');
INSERT INTO workplaces VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/vouchers', '02ee06c926fa3e03');
CREATE TABLE radar_pairs (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    other TEXT NOT NULL,
    finding TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    tried_at BIGINT NOT NULL,
    PRIMARY KEY (project, worktree, other)
);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '{"paths": ["src/cart.py"], "conflicts": ["src/cart.py"], "unchecked": {}, "state": "79df341790edc1a72e9ee7f227d3c70633fb82d3438cdf86d91e6642be09e711", "read": ["src/cart.py"], "trunk": null}', 1798912457423, 1798912457423);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '{"paths": [], "conflicts": [], "unchecked": {}, "state": "b13ce21de61193797cbce1a67ce2c30c671a3ca358d9a0061d78840765c9c0ee", "read": [], "trunk": null}', 1798912457423, 1798912457423);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '/tmp/treadle-release/test_fill_postgresql_0/side', '{"paths": [], "conflicts": [], "unchecked": {}, "state": "5fb72178966d1f4dd63e64655d00f0f4d7bd5afc5d971d16c99879463303f3e0", "read": [], "trunk": null}', 1798912457423, 1798912457423);
CREATE TABLE radar_sweeps (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    sweep TEXT NOT NULL,
    PRIMARY KEY (project, worktree)
);
CREATE TABLE conflicts (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    other TEXT NOT NULL,
    actor TEXT NOT NULL,
    rivals TEXT NOT NULL, 
    told TEXT NOT NULL, 
    PRIMARY KEY (project, worktree, other, actor)
);
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '64bc6cf0b11f4e7d', '{"codex-1": ["src/cart.py"]}', '[]');
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '/tmp/treadle-release/test_fill_postgresql_0/shop', '69df6a1c57860b9e', '{"claude-1": ["src/cart.py"]}', '[]');
CREATE TABLE messages (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    id TEXT NOT NULL UNIQUE,
    thread TEXT NOT NULL, 
    place BIGINT NOT NULL, 
    at BIGINT NOT NULL,
    sender TEXT NOT NULL,
    to_project TEXT NOT NULL,
    to_actor TEXT, 
    open_until BIGINT NOT NULL, 
    PRIMARY KEY (project, seq)
)
WITHOUT ROWID 
;
INSERT INTO messages VALUES ('blog', 10, 'm-kp37tj9f', 'm-kp37tj9f', 0, 1798912457873, 'operator', 'shop', NULL, 1799517257873);
INSERT INTO messages VALUES ('shop', 51, 'm-q0vj2t8s', 'm-q0vj2t8s', 0, 1798912457594, 'operator', 'shop', '53f34c1956a0b3fc', 0);
INSERT INTO messages VALUES ('shop', 52, 'm-zfypr82c', 'm-q0vj2t8s', 1, 1798912457605, '53f34c1956a0b3fc', 'shop', 'operator', 0);
INSERT INTO messages VALUES ('shop', 53, 'm-vrcppx36', 'm-vrcppx36', 0, 1798912457610, 'operator', 'shop', '53f34c1956a0b3fc', 0);
INSERT INTO messages VALUES ('shop', 58, 'm-ssvs3xeh', 'm-ssvs3xeh', 0, 1798912457633, 'operator', 'shop', '53f34c1956a0b3fc', 0);
INSERT INTO messages VALUES ('shop', 61, 'm-ec9zx66d', 'm-ec9zx66d', 0, 1798912457640, 'operator', 'shop', '53f34c1956a0b3fc', 0);
CREATE INDEX messages_in_thread ON messages (thread, place) WHERE place > 0;
CREATE INDEX messages_open ON messages (to_project, at, seq) WHERE open_until > 0;
CREATE TABLE mailboxes (
    project TEXT NOT NULL,
    actor TEXT NOT NULL,
    total BIGINT NOT NULL DEFAULT 0, 
    unread BIGINT NOT NULL DEFAULT 0,
    told BIGINT NOT NULL DEFAULT 0, 
    is_member INTEGER NOT NULL DEFAULT 0, 
    waiter TEXT, 
    wakes INTEGER NOT NULL DEFAULT 0, 
    PRIMARY KEY (project, actor)
)
WITHOUT ROWID 
;
INSERT INTO mailboxes VALUES ('blog', '97b4e956621504a1', 0, 0, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '02ee06c926fa3e03', 1, 1, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '53f34c1956a0b3fc', 5, 5, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '64bc6cf0b11f4e7d', 1, 1, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '69df6a1c57860b9e', 0, 0, 0, 0, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', 'operator', 1, 1, 0, 0, NULL, 0);
CREATE INDEX mailboxes_by_actor ON mailboxes (actor, project);
CREATE INDEX mailboxes_of_members ON mailboxes (project, actor) WHERE is_member = 1;
CREATE TABLE deliveries (
    project TEXT NOT NULL,
    actor TEXT NOT NULL,
    number BIGINT NOT NULL,
    message TEXT NOT NULL,
    is_listed INTEGER NOT NULL DEFAULT 0,
    is_read INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (project, actor, number)
)
WITHOUT ROWID 
;
INSERT INTO deliveries VALUES ('shop', '02ee06c926fa3e03', 1, 'm-kp37tj9f', 0, 0);
INSERT INTO deliveries VALUES ('shop', '53f34c1956a0b3fc', 1, 'm-q0vj2t8s', 0, 0);
INSERT INTO deliveries VALUES ('shop', '53f34c1956a0b3fc', 2, 'm-vrcppx36', 0, 0);
INSERT INTO deliveries VALUES ('shop', '53f34c1956a0b3fc', 3, 'm-ssvs3xeh', 0, 0);
INSERT INTO deliveries VALUES ('shop', '53f34c1956a0b3fc', 4, 'm-ec9zx66d', 0, 0);
INSERT INTO deliveries VALUES ('shop', '53f34c1956a0b3fc', 5, 'm-kp37tj9f', 0, 0);
INSERT INTO deliveries VALUES ('shop', '64bc6cf0b11f4e7d', 1, 'm-kp37tj9f', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'operator', 1, 'm-zfypr82c', 0, 0);
CREATE UNIQUE INDEX deliveries_of_message ON deliveries (message, actor);
CREATE INDEX deliveries_unread ON deliveries (project, actor, is_read, number, message) WHERE is_read = 0;
CREATE TABLE requests (
    message TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    to_project TEXT NOT NULL,
    state TEXT NOT NULL,
    deadline BIGINT NOT NULL,
    accepted_by TEXT, 
    task BIGINT
);
INSERT INTO requests VALUES ('m-kp37tj9f', 'blog', 'shop', 'open', 1799517257873, NULL, NULL);
CREATE INDEX requests_open ON requests (project, deadline) WHERE state = 'open';
CREATE INDEX requests_by_task ON requests (to_project, task) WHERE task IS NOT NULL;
CREATE TABLE notices (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (project, seq)
);
INSERT INTO notices VALUES ('shop', 55, 1798941257617);
CREATE INDEX notices_by_expiry ON notices (project, expires_at);
CREATE TABLE petitions (
    project TEXT NOT NULL,
    kind TEXT NOT NULL,
    num BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    actor TEXT NOT NULL,
    state TEXT NOT NULL,
    reply TEXT, 
    chosen INTEGER, 
    expires_at BIGINT, 
    PRIMARY KEY (project, kind, num)
);
INSERT INTO petitions VALUES ('shop', 'question', 1, 56, '53f34c1956a0b3fc', 'open', NULL, NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'question', 2, 57, '53f34c1956a0b3fc', 'answered', 'm-ssvs3xeh', NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'effect', 1, 60, '53f34c1956a0b3fc', 'approved', 'm-ec9zx66d', NULL, 1798916057639);
CREATE INDEX petitions_by_state ON petitions (project, state, actor);
CREATE TABLE access (
    project TEXT NOT NULL,
    host TEXT NOT NULL,
    state TEXT NOT NULL,
    seq BIGINT NOT NULL, 
    PRIMARY KEY (project, host)
);
INSERT INTO access VALUES ('shop', 'gemini', 'denied', 63);
CREATE TABLE runs (
    project TEXT NOT NULL,
    num BIGINT NOT NULL,
    task BIGINT NOT NULL,
    repository TEXT NOT NULL,
    clone TEXT NOT NULL, 
    owner TEXT NOT NULL, 
    plan TEXT NOT NULL,
    digest TEXT NOT NULL, 
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    fired_at BIGINT,
    ended_at BIGINT,
    actor TEXT, 
    state TEXT NOT NULL,
    reason TEXT,
    detail TEXT, 
    step TEXT, 
    epoch BIGINT NOT NULL, 
    workflow TEXT, 
    port INTEGER,
    branch TEXT NOT NULL,
    base TEXT NOT NULL,
    head TEXT NOT NULL,
    incoming TEXT, 
    baseline TEXT, 
    round INTEGER NOT NULL,
    last_round INTEGER NOT NULL,
    approved TEXT, 
    in_line_since BIGINT, 
    has_turn INTEGER NOT NULL,
    intent TEXT, 
    merged TEXT,
    pr BIGINT,
    person TEXT, 
    machine TEXT, 
    pushed TEXT, 
    is_hearsay INTEGER NOT NULL DEFAULT 0, 
    PRIMARY KEY (project, num)
);
INSERT INTO runs VALUES ('shop', 1, 1, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":1,"title":"Count to one","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/$TREADLE_TASK\""],"name":"script"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000,"sandbox":"auto","sandbox_read":[],"sandbox_write":["/tmp/treadle-release/test_fill_postgresql_0/scripts"]},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"308dade0821a8e1cc261303c53c063fa1a2dc5c2","head":"308dade0821a8e1cc261303c53c063fa1a2dc5c2","tree":"b39766e1b9638fbe23f2b6bd78f33ad52c85caba","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false,"ci_grace":60000,"criteria":"","rev":1,"hand_in":null,"hand_in_ref":null}', '435b20cbcd1060fa16ab4c09d75da39ee4a576ba556286996f48d50604ae4546', 1798912456034, 1798912456515, 1798912456040, 1798912456510, 'c77828ad4933e7bb', 'merged', NULL, 'It is in main as 8dbabab338.', NULL, 3, NULL, 28275, 'treadle/R-0001-count-to-one', '308dade0821a8e1cc261303c53c063fa1a2dc5c2', '94adaba8af4c529d04e8dabe36925eac976f20b7', NULL, 'b39766e1b9638fbe23f2b6bd78f33ad52c85caba', 1, 1, NULL, 1798912456469, 0, '8dbabab338e444d64276219ce4199cf42dbc3703', '8dbabab338e444d64276219ce4199cf42dbc3703', NULL, 'home:b55072c0', 'b55072c0', NULL, 0);
INSERT INTO runs VALUES ('shop', 2, 2, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":2,"title":"Count to two","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/spent\""],"name":"spent"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000,"sandbox":"auto","sandbox_read":[],"sandbox_write":["/tmp/treadle-release/test_fill_postgresql_0/scripts"]},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"8dbabab338e444d64276219ce4199cf42dbc3703","head":"8dbabab338e444d64276219ce4199cf42dbc3703","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false,"ci_grace":60000,"criteria":"","rev":1,"hand_in":null,"hand_in_ref":null}', 'f274c81c537a10fc3efdf2db942a0eac2920e399928a853b82e53416f64993a0', 1798912456592, 1798912456742, 1798912456597, 1798912456737, 'b94a0f61baac1b64', 'failed', 'agent_error', 'spent is out of quota, and now paused.', NULL, 3, NULL, 22401, 'treadle/R-0002-count-to-two', '8dbabab338e444d64276219ce4199cf42dbc3703', '8dbabab338e444d64276219ce4199cf42dbc3703', NULL, 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', 1, 1, NULL, NULL, 0, NULL, NULL, NULL, 'home:b55072c0', 'b55072c0', NULL, 0);
CREATE INDEX runs_by_task ON runs (project, task, num);
CREATE INDEX runs_open ON runs (project, state) WHERE ended_at IS NULL;
CREATE INDEX runs_by_end ON runs (project, ended_at) WHERE ended_at IS NOT NULL;
CREATE TABLE run_events (
    project TEXT NOT NULL,
    run BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (project, run, seq)
);
INSERT INTO run_events VALUES ('shop', 1, 5);
INSERT INTO run_events VALUES ('shop', 1, 6);
INSERT INTO run_events VALUES ('shop', 1, 8);
INSERT INTO run_events VALUES ('shop', 1, 9);
INSERT INTO run_events VALUES ('shop', 1, 10);
INSERT INTO run_events VALUES ('shop', 1, 11);
INSERT INTO run_events VALUES ('shop', 1, 12);
INSERT INTO run_events VALUES ('shop', 1, 13);
INSERT INTO run_events VALUES ('shop', 1, 14);
INSERT INTO run_events VALUES ('shop', 1, 15);
INSERT INTO run_events VALUES ('shop', 1, 16);
INSERT INTO run_events VALUES ('shop', 1, 17);
INSERT INTO run_events VALUES ('shop', 1, 19);
INSERT INTO run_events VALUES ('shop', 2, 22);
INSERT INTO run_events VALUES ('shop', 2, 23);
INSERT INTO run_events VALUES ('shop', 2, 25);
INSERT INTO run_events VALUES ('shop', 2, 27);
CREATE TABLE verdicts (
    project TEXT NOT NULL,
    subject TEXT NOT NULL, 
    recipe TEXT NOT NULL, 
    seq BIGINT NOT NULL,
    PRIMARY KEY (project, subject, recipe, seq)
);
INSERT INTO verdicts VALUES ('shop', '94adaba8af4c529d04e8dabe36925eac976f20b7', '21ee90815d109dd6c7ffed66644f0950', 11);
INSERT INTO verdicts VALUES ('shop', '94adaba8af4c529d04e8dabe36925eac976f20b7', 'a3780bdec5c18458299b709c2461ab2f', 12);
INSERT INTO verdicts VALUES ('shop', '94adaba8af4c529d04e8dabe36925eac976f20b7', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', '94adaba8af4c529d04e8dabe36925eac976f20b7', 'a644691da89752903b29d37a9b8d6ea3', 14);
INSERT INTO verdicts VALUES ('shop', '94adaba8af4c529d04e8dabe36925eac976f20b7', '970a1348e840f152691bea76e32a2cbb', 16);
INSERT INTO verdicts VALUES ('shop', 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', '970a1348e840f152691bea76e32a2cbb', 16);
INSERT INTO verdicts VALUES ('shop', 'a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa', '4ffc58c104c00dec6aa4991d4cfc5465', 36);
INSERT INTO verdicts VALUES ('shop', 'a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa', '85a48e1e15054caa9a84cf55efc729f2', 37);
CREATE TABLE launches (
    project TEXT NOT NULL,
    run BIGINT NOT NULL,
    number BIGINT NOT NULL,
    at BIGINT NOT NULL,
    lane TEXT NOT NULL,
    role TEXT NOT NULL,
    model TEXT,
    input_tokens BIGINT,
    output_tokens BIGINT,
    microdollars BIGINT,
    milliseconds BIGINT,
    PRIMARY KEY (project, run, number)
);
INSERT INTO launches VALUES ('shop', 1, 1, 1798912456256, 'script', 'write', NULL, NULL, NULL, NULL, 11);
INSERT INTO launches VALUES ('shop', 1, 2, 1798912456431, 'judge', 'review', NULL, NULL, NULL, NULL, 10);
INSERT INTO launches VALUES ('shop', 2, 1, 1798912456711, 'spent', 'write', NULL, NULL, NULL, NULL, 11);
CREATE TABLE paused_lanes (
    project TEXT NOT NULL,
    lane TEXT NOT NULL,
    resumes_at BIGINT NOT NULL,
    PRIMARY KEY (project, lane)
);
INSERT INTO paused_lanes VALUES ('shop', 'spent', 1798914256727);
CREATE TABLE gated (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    run BIGINT NOT NULL,
    PRIMARY KEY (project, task)
);
INSERT INTO gated VALUES ('shop', 2, 2);
CREATE TABLE shifts (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL, 
    process TEXT,
    stop_seq BIGINT,
    beat TEXT, 
    seen_at BIGINT, 
    PRIMARY KEY (project, seq)
);
CREATE TABLE run_logs (
    project TEXT NOT NULL,
    run BIGINT NOT NULL,
    tail TEXT NOT NULL,
    total BIGINT NOT NULL, 
    copied BIGINT NOT NULL, 
    PRIMARY KEY (project, run)
);
INSERT INTO run_logs VALUES ('shop', 1, '[17:54:16] round 1 of 1: script is working
[17:54:16] committed 94adaba8af: 1 file changed
[17:54:16] checking test
$ ! git grep --line-number BROKEN -- ''*.txt''
[17:54:16] judge is reviewing
{"verdict": "pass", "findings": []}
[17:54:16] merged: It is in main as 8dbabab338.
', 275, 275);
INSERT INTO run_logs VALUES ('shop', 2, '[17:54:16] round 1 of 1: spent is working
[17:54:16] failed (agent_error): spent is out of quota, and now paused.
', 114, 114);
CREATE TABLE run_diffs (
    project TEXT NOT NULL,
    run BIGINT NOT NULL,
    base TEXT NOT NULL,
    head TEXT NOT NULL,
    files TEXT NOT NULL,
    stat TEXT NOT NULL,
    patch TEXT NOT NULL,
    is_cut INTEGER NOT NULL, has_uncommitted INTEGER NOT NULL DEFAULT 0, since_approval TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (project, run)
);
INSERT INTO run_diffs VALUES ('shop', 1, '308dade0821a8e1cc261303c53c063fa1a2dc5c2', '94adaba8af4c529d04e8dabe36925eac976f20b7', '["one.txt"]', ' one.txt | 1 +
 1 file changed, 1 insertion(+)
', 'diff --git a/one.txt b/one.txt
new file mode 100644
index 0000000..5626abf
--- /dev/null
+++ b/one.txt
@@ -0,0 +1 @@
+one
', 0, 0, '');
CREATE TABLE tokens (
    digest TEXT PRIMARY KEY, 
    name TEXT NOT NULL,
    owner TEXT NOT NULL, 
    role TEXT NOT NULL,
    projects TEXT, 
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
, expires_at BIGINT, max_idle BIGINT, used_at BIGINT);
INSERT INTO tokens VALUES ('cea53f0a57685871b4ece7893fe918587c63f8d5f54e03d96570128ff1f16ffb', 'ana', 'ana', 'agent', '["blog"]', 1798912457777, NULL, NULL, 7776000000, 1798912457796);
INSERT INTO tokens VALUES ('df1f3f368bd36f3f27cf134c9d4b3cce25a91de021d0f7fb4b9f48ac694f4c83', 'metrics', 'metrics', 'agent', '["blog"]', 1798912457825, 1798912457833, NULL, 7776000000, NULL);
INSERT INTO tokens VALUES ('86c0e974f994e534e1eb4f265dcf54cf0e0a59d7371aefd459a70435e5ac05e8', 'contractor', 'contractor', 'agent', '["blog"]', 1798912457842, NULL, 2113408457839, NULL, 1798912457842);
CREATE TABLE logins (
    digest TEXT PRIMARY KEY,
    token TEXT NOT NULL, 
    is_link INTEGER NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE TABLE memory_files (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    version BIGINT NOT NULL, 
    size INTEGER NOT NULL, 
    content TEXT NOT NULL,
    PRIMARY KEY (project, name)
);
INSERT INTO memory_files VALUES ('blog', 'ana-note-posts-have-500-words-937e.md', 1798912457864, 200, '---
id: "28a48e5f"
agent: "ana"
platform: "cli"
timestamp: "2027-01-02T17:54:17Z"
type: "note"
tier: "hot"
summary: "Posts have 500 words"
project_id: "blog"
session_id: "sess-3dbd515e"
---

No more.
');
CREATE TABLE parcels (
    project TEXT NOT NULL,
    digest TEXT NOT NULL, 
    number INTEGER NOT NULL,
    at BIGINT NOT NULL,
    data TEXT NOT NULL, 
    PRIMARY KEY (project, digest, number)
);
CREATE TABLE aliases (
    project TEXT NOT NULL,
    folded TEXT NOT NULL, 
    alias TEXT NOT NULL,
    task BIGINT NOT NULL,
    PRIMARY KEY (project, folded)
)
WITHOUT ROWID 
;
INSERT INTO aliases VALUES ('shop', 'shop-1', 'shop-1', 9);
INSERT INTO aliases VALUES ('shop', 'shop-2', 'shop-2', 10);
CREATE INDEX aliases_by_task ON aliases (project, task, alias);
CREATE TABLE imports (
    project TEXT NOT NULL,
    format TEXT NOT NULL,
    task BIGINT NOT NULL,
    id TEXT NOT NULL, 
    board INTEGER NOT NULL, 
    created BIGINT, 
    updated BIGINT NOT NULL, 
    saved BIGINT NOT NULL, 
    fields TEXT NOT NULL, 
    versions TEXT NOT NULL, source INTEGER, gone BIGINT, 
    PRIMARY KEY (project, format, task)
)
WITHOUT ROWID 
;
INSERT INTO imports VALUES ('shop', 'beads', 9, 'shop-1', 0, NULL, 0, 0, 'e028bd35330b153bec6af1b425cbfc4ff4dbdf210d4cbb2925cbfc4f0d4cbb2925cbfc4f25cbfc4f25cbfc4f25cbfc4f', 'eddad5be', 1, NULL);
INSERT INTO imports VALUES ('shop', 'beads', 10, 'shop-2', 0, NULL, 0, 0, '09503923330b153bec6af1b425cbfc4ff4dbdf210d4cbb2925cbfc4f84f6b8b025cbfc4f25cbfc4f25cbfc4f25cbfc4f', '57d68a84', 1, NULL);
CREATE INDEX events_allowing ON events (kind) WHERE kind = 'text.allow';
CREATE TABLE tombstones (
    project TEXT NOT NULL,
    format TEXT NOT NULL,
    board INTEGER NOT NULL, 
    id TEXT NOT NULL,
    created BIGINT,
    at BIGINT NOT NULL,
    PRIMARY KEY (project, format, board, id)
)
WITHOUT ROWID 
;
INSERT INTO tombstones VALUES ('shop', 'beads', 0, 'shop-3', NULL, 0);
CREATE TABLE hand_ins (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    task BIGINT NOT NULL,
    actor TEXT NOT NULL, 
    at BIGINT NOT NULL,
    tip TEXT, 
    snapshot TEXT, 
    commits TEXT NOT NULL, 
    PRIMARY KEY (project, seq)
);
INSERT INTO hand_ins VALUES ('shop', 50, 11, '02ee06c926fa3e03', 1798912457582, 'f41a142400dbd3eae0b7c48c087ea5c375b342f4', NULL, 'f41a142400db');
CREATE TABLE backup_files (area TEXT, name BLOB, modified INTEGER, content BLOB);
INSERT INTO backup_files VALUES ('settings', X'636F6E6669672E746F6D6C', 1798912455252702706, X'5B636C61696D735D0A6D696E75746573203D2034350A');
INSERT INTO backup_files VALUES ('memory', X'6275696C6465722D7461736B2D636865636B2D7468652D63656E74732D333765622E6D64', 1798912457665137160, X'2D2D2D0A69643A20223137653438303732220A6167656E743A20226275696C646572220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431373A35343A31375A220A747970653A20227461736B220A746965723A2022686F74220A73756D6D6172793A2022436865636B207468652063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D3035306431323032220A7374617475733A20226F70656E220A61737369676E65645F746F3A2022616E61220A2D2D2D0A0A4279204D6F6E6461792E0A');
INSERT INTO backup_files VALUES ('memory', X'6F70657261746F722D6465636973696F6E2D636172742D746F74616C732D6172652D696E74656765722D63656E74732D366336642E6D64', 1798912457661291524, X'2D2D2D0A69643A20226536333262313463220A6167656E743A20226F70657261746F72220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431373A35343A31375A220A747970653A20226465636973696F6E220A746965723A2022686F74220A73756D6D6172793A20224361727420746F74616C732061726520696E74656765722063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D3431303263633435220A746167733A205B22706179225D0A726576697365733A20226F70657261746F723A3231373537626234220A2D2D2D0A0A466C6F6174732064726966742C20696E205A6FC3AB277320636166C3A920746F6F2E0A');
INSERT INTO backup_files VALUES ('memory', X'6F70657261746F722D6465636973696F6E2D636172742D746F74616C732D6172652D696E74656765722D63656E74732D386232642E6D64', 1798912457647067880, X'2D2D2D0A69643A20223231373537626234220A6167656E743A20226F70657261746F72220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431373A35343A31375A220A747970653A20226465636973696F6E220A746965723A2022686F74220A73756D6D6172793A20224361727420746F74616C732061726520696E74656765722063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D6461303936653338220A746167733A205B22706179225D0A2D2D2D0A0A466C6F6174732064726966742E0A');
INSERT INTO backup_files VALUES ('logs', X'73686F702D6136313766322F522D303030312F6C6F67', 1798912456513758260, X'5B31373A35343A31365D20726F756E642031206F6620313A2073637269707420697320776F726B696E670A5B31373A35343A31365D20636F6D6D697474656420393461646162613861663A20312066696C65206368616E6765640A5B31373A35343A31365D20636865636B696E6720746573740A242021206769742067726570202D2D6C696E652D6E756D6265722042524F4B454E202D2D20272A2E747874270A5B31373A35343A31365D206A7564676520697320726576696577696E670A7B2276657264696374223A202270617373222C202266696E64696E6773223A205B5D7D0A5B31373A35343A31365D206D65726765643A20497420697320696E206D61696E20617320386462616261623333382E0A');
INSERT INTO backup_files VALUES ('logs', X'73686F702D6136313766322F522D303030322F6C6F67', 1798912456741758270, X'5B31373A35343A31365D20726F756E642031206F6620313A207370656E7420697320776F726B696E670A5B31373A35343A31365D206661696C656420286167656E745F6572726F72293A207370656E74206973206F7574206F662071756F74612C20616E64206E6F77207061757365642E0A');
COMMIT;
