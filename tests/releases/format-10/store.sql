PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE store (
    id TEXT NOT NULL,
    version INTEGER NOT NULL
);
INSERT INTO store VALUES ('c1d0c650db3cd374', 10);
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
INSERT INTO projects VALUES ('shop', 1, 'shop', '{"name": "custom", "initial": "todo", "statuses": [{"id": "todo", "label": "todo"}, {"id": "doing", "label": "Being done", "active": true}, {"id": "review", "label": "review"}, {"id": "done", "label": "done", "terminal": true}, {"id": "dropped", "label": "dropped", "terminal": true, "failure": true}], "transitions": {"todo": ["doing", "dropped"], "doing": ["todo", "review", "done"], "review": ["doing", "done"], "done": [], "dropped": []}, "on_claim": "doing", "on_release": "todo", "on_done": "review", "on_merge": "done"}', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 63, '0609d43da8f20df19e8aaf186fdbe6720c4bfe7d55d2c314fe69c0ef3ad79d9d', NULL, NULL, NULL);
INSERT INTO projects VALUES ('blog', 2, 'blog', NULL, NULL, 10, '17b5b7fafff285d75dee85df395d9165d361e605ec832ee210689f213881e532', 1798907727408, NULL, NULL);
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
INSERT INTO clones VALUES ('@ana.6acc2f57:/tmp/treadle-release/test_fill_postgresql_0/ana/shop/.git', 'blog', 'blog', '@ana.6acc2f57:/tmp/treadle-release/test_fill_postgresql_0/ana/shop', '/tmp/treadle-release/test_fill_postgresql_0/origin.git', NULL, '{}', NULL, NULL);
CREATE INDEX clones_by_origin ON clones (origin);
CREATE TABLE homes (
    project TEXT NOT NULL,
    machine TEXT NOT NULL,
    PRIMARY KEY (project, machine)
);
INSERT INTO homes VALUES ('shop', 'd935654a');
INSERT INTO homes VALUES ('blog', 'd935654a');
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
INSERT INTO events VALUES ('shop', 1, 1, 1798907720833, 'operator', 'operator', 'project.create', NULL, '{}', '9cc2bd2001b120098969025017fad2aba7f17bc887a14abc77202802a50ba548', NULL);
INSERT INTO events VALUES ('shop', 2, 1, 1798907720841, 'operator', 'operator', 'project.clone', NULL, '{"repository":"shop"}', 'b8b5f2ffd777d842c510f41e774b06ae793ba24dd70ac5841039306af25bacd6', NULL);
INSERT INTO events VALUES ('shop', 3, 1, 1798907720922, 'operator', 'operator', 'project.workflow', NULL, '{"digests":{"definition":"c7f4d0f312827d3463dc66b0ea1572d1e1a69e836957eb5a770e4760f1cc0b59"}}', 'bff15512100688b4e872bec7d084bbe6a66de624b4ee4885fa8baa1301e2ffa1', '{"definition":["92386421f6c1b74cd430e33c","{\"name\": \"custom\", \"initial\": \"todo\", \"statuses\": [{\"id\": \"todo\", \"label\": \"todo\"}, {\"id\": \"doing\", \"label\": \"Being done\", \"active\": true}, {\"id\": \"review\", \"label\": \"review\"}, {\"id\": \"done\", \"label\": \"done\", \"terminal\": true}, {\"id\": \"dropped\", \"label\": \"dropped\", \"terminal\": true, \"failure\": true}], \"transitions\": {\"todo\": [\"doing\", \"dropped\"], \"doing\": [\"todo\", \"review\", \"done\"], \"review\": [\"doing\", \"done\"], \"done\": [], \"dropped\": []}, \"on_claim\": \"doing\", \"on_release\": \"todo\", \"on_done\": \"review\", \"on_merge\": \"done\"}"]}');
INSERT INTO events VALUES ('shop', 4, 1, 1798907720925, 'operator', 'operator', 'task.create', 1, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"bb68b872c54e25d88be74c4660958ddd6c877af195638ae1d2034fa4ac0aae87","body":"7d734c425e839e9eae70f7bbddbc25e6ad1554cd1cbae291b4da7222fae38deb"}}', '1b00a58acf00a84b63f0a405800ced666988602367280f1cc733c807723eaeac', '{"title":["222f1daf90c5d62e954844da","Count to one"],"body":["02c1ea52da6c28a6461a1e31",""]}');
INSERT INTO events VALUES ('shop', 5, 1, 1798907723223, 'operator', 'operator', 'run.stage', NULL, '{"run":1,"task":1,"digest":"8545f1a6a31ec1e0a1aeaeb0afcf19095d2b0b3bc88fba913c36ced796d3e824"}', '568f75fa498dc43e88ae6fa806c6a4727666bb79af8879468d9da673add7db6d', NULL);
INSERT INTO events VALUES ('shop', 6, 1, 1798907723232, 'operator', 'operator', 'run.fire', NULL, '{"run":1,"digest":"8545f1a6a31ec1e0a1aeaeb0afcf19095d2b0b3bc88fba913c36ced796d3e824"}', '13273ee059cb38ba3752843975d5883a42469fd5b8a0ac427cfde82334b09b08', NULL);
INSERT INTO events VALUES ('shop', 7, 1, 1798907723241, 'operator', 'operator', 'task.claim', 1, '{"rev":2,"set":{"status":"doing","assignee":"3756bb6dc9bc8e74","claimed_at":1798907723240},"from":"todo","holder":"run-1"}', 'ef89175f61c53bf8c49d8eba005914b6742fc709ab117f6a1f151779b35d66a7', NULL);
INSERT INTO events VALUES ('shop', 8, 1, 1798907723929, '3756bb6dc9bc8e74', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"script","role":"write","epoch":2,"excuse":null,"ended":"exit","status":0}', '1e2fac9c3aa0249b1c1abdd6b7b3ae4c54f0ba89a6b0a86494b630bd87968883', NULL);
INSERT INTO events VALUES ('shop', 9, 1, 1798907723932, '3756bb6dc9bc8e74', 'run-1', 'run.report', NULL, '{"run":1,"round":1,"digests":{"report":"340ba6f42255ddc67c13a62d21c7edaef95a6e0038363f7306f39fc224f9f3c6"}}', '78aaf872442fe594b4df8beca2882f6e310586e469daa02dd5936afa961472d0', '{"report":["ea9dfcaccb0ebeac8ed46ac9",""]}');
INSERT INTO events VALUES ('shop', 10, 1, 1798907723999, '3756bb6dc9bc8e74', 'run-1', 'run.commit', NULL, '{"run":1,"commit":"d3385c3d605ff2956d4a4b9d4e2bd9be06230bf4"}', '69b3e9ea5495e613ce038ef1fc71130caad9e9eb61fb3a29a577468d8bc58278', NULL);
INSERT INTO events VALUES ('shop', 11, 1, 1798907724083, '3756bb6dc9bc8e74', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"credentials","commit":"d3385c3d605ff2956d4a4b9d4e2bd9be06230bf4","outcome":"pass"}', '65ab898c0d57207c75b9ffd33a22af7a11283616344f00313647fbd452487a7c', NULL);
INSERT INTO events VALUES ('shop', 12, 1, 1798907724098, '3756bb6dc9bc8e74', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"diff","commit":"d3385c3d605ff2956d4a4b9d4e2bd9be06230bf4","outcome":"pass"}', 'e80dfdc53fa6fca15424d4820614f8ec36f689b5a406d8e2c2ebebb8cb0b9756', NULL);
INSERT INTO events VALUES ('shop', 13, 1, 1798907724174, '3756bb6dc9bc8e74', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"check:test","commit":"d3385c3d605ff2956d4a4b9d4e2bd9be06230bf4","outcome":"pass","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2","sandbox":null}', '84b42c7d2991b3c706bf5e36f8ce2af6f5756318a1bc28b497aa8b26b34c69cd', NULL);
INSERT INTO events VALUES ('shop', 14, 1, 1798907724214, '3756bb6dc9bc8e74', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"settings","commit":"d3385c3d605ff2956d4a4b9d4e2bd9be06230bf4","outcome":"pass"}', '5d1cb542ea9532272a3f29ff8782bfe97e3d8124686c5f0d19959ab4e43ebdd4', NULL);
INSERT INTO events VALUES ('shop', 15, 1, 1798907724293, '3756bb6dc9bc8e74', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"judge","role":"review","epoch":2,"excuse":null,"ended":"exit","status":0}', '244f8e7c8c9734110a55fae69e36e7a31c99f11b7cad402eb572418c52e6b5a4', NULL);
INSERT INTO events VALUES ('shop', 16, 1, 1798907724307, '3756bb6dc9bc8e74', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"review:judge","commit":"d3385c3d605ff2956d4a4b9d4e2bd9be06230bf4","outcome":"pass","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2"}', 'f5b2495728db1acc98ce18ccb22e8cf98886f8674ef09b6db2d8aa991e0e5a72', NULL);
INSERT INTO events VALUES ('shop', 17, 1, 1798907724339, '3756bb6dc9bc8e74', 'run-1', 'run.pass', NULL, '{"run":1,"commit":"d3385c3d605ff2956d4a4b9d4e2bd9be06230bf4","files":1,"added":1,"removed":0}', '65c547dcece439961685c85425ca784c70aa800daf9b914b9eed6d8a2eea86cb', NULL);
INSERT INTO events VALUES ('shop', 18, 1, 1798907724340, '3756bb6dc9bc8e74', 'run-1', 'task.move', 1, '{"rev":3,"set":{"status":"review"},"from":"doing"}', '71ac8f01f8370b18eef683d42e77247547cd52bf4d019459817e87c4f4dc8530', NULL);
INSERT INTO events VALUES ('shop', 19, 1, 1798907724439, '3756bb6dc9bc8e74', 'run-1', 'run.receipt', NULL, '{"run":1,"task":1,"digest":"8545f1a6a31ec1e0a1aeaeb0afcf19095d2b0b3bc88fba913c36ced796d3e824","state":"merged","reason":null,"base":"5fcb0d9ba59341dded75fa7d24ecaebe467d67ae","head":"d3385c3d605ff2956d4a4b9d4e2bd9be06230bf4","merged":"022c2c0ce3dbc879c9828ac04eab0f9e2d1f02cd","pr":null,"round":1,"files":1,"added":1,"removed":0,"seconds":1,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"865e9d3211768b17781c0d61f743eebf16428b3fa163a43c29a8269271b0acfa"}}', '62ddca0d326454fa4656e169b73bde345fe72a1b0116f2c9f6bed05969fbbf34', '{"detail":["970a4b5f0f90dcb953f60632","It is in main as 022c2c0ce3."]}');
INSERT INTO events VALUES ('shop', 20, 1, 1798907724442, '3756bb6dc9bc8e74', 'run-1', 'task.merge', 1, '{"rev":4,"set":{"status":"done","branch":"treadle/R-0001-count-to-one","assignee":null,"claimed_at":null},"from":"review","former":"run-1","digests":{"why":"706a5dd9539630823ac0276be4e65f9e4486e8a4059943de31af3c96447554f5"}}', '581ec40acf6c8db3afdcc9770c14d1ba1598b30ba961ae1839ea3933c4d739ed', '{"why":["381bb13ed3044f3ef97c92e5","R-0001 merged"]}');
INSERT INTO events VALUES ('shop', 21, 1, 1798907724528, 'operator', 'operator', 'task.create', 2, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"a213c0b9185fc1dbcb23e9f16afa7309022e6b04a4b493b6968eaa12140c037c","body":"28604be1fd3ec5eb683d59b2c0bdd29115402c9208c16eeff8d066499e5eb19b"}}', '35c3cc3bb5caadfd0dcfd34eb9760306458220f720a2631323ffa10acdf5a13f', '{"title":["2d8b9e7aa34899f003b68877","Count to two"],"body":["bd3c36ef7f5906f8a5754820",""]}');
INSERT INTO events VALUES ('shop', 22, 1, 1798907724612, 'operator', 'operator', 'run.stage', NULL, '{"run":2,"task":2,"digest":"3f1ae108bedf57a0ffea575c092c80a652898ead15cfdac60d1e1d7acd497036"}', '2f43eab443956007b8ec7cea1bfcc515296bda6ecc831bc98e323234ce78ad4e', NULL);
INSERT INTO events VALUES ('shop', 23, 1, 1798907724618, 'operator', 'operator', 'run.fire', NULL, '{"run":2,"digest":"3f1ae108bedf57a0ffea575c092c80a652898ead15cfdac60d1e1d7acd497036"}', 'c7517d60fb8b61d297293ab5d980a8e03d2af94ded2357d63813dc3c3271c310', NULL);
INSERT INTO events VALUES ('shop', 24, 1, 1798907724627, 'operator', 'operator', 'task.claim', 2, '{"rev":2,"set":{"status":"doing","assignee":"782573556316920b","claimed_at":1798907724626},"from":"todo","holder":"run-2"}', 'dd5639613daca29fec0ceae9bef7ecaeecf56f13add0490f00a73b8898993ce7', NULL);
INSERT INTO events VALUES ('shop', 25, 1, 1798907724886, '782573556316920b', 'run-2', 'run.launch', NULL, '{"run":2,"lane":"spent","role":"write","epoch":2,"excuse":"quota","ended":"exit","status":75}', '39d9335c0bee8736e7be2c2228e769ab39647b2aa1e7811ea95de7bc027c3223', NULL);
INSERT INTO events VALUES ('shop', 26, 1, 1798907724888, '782573556316920b', 'run-2', 'lane.pause', NULL, '{"lane":"spent","resumes_at":1798909524887}', '979a55b3f288d3669d5cb1df2a90617a5883661eefae1c4d09b6d8b0357b7f85', NULL);
INSERT INTO events VALUES ('shop', 27, 1, 1798907724909, '782573556316920b', 'run-2', 'run.receipt', NULL, '{"run":2,"task":2,"digest":"3f1ae108bedf57a0ffea575c092c80a652898ead15cfdac60d1e1d7acd497036","state":"failed","reason":"agent_error","base":"022c2c0ce3dbc879c9828ac04eab0f9e2d1f02cd","head":"022c2c0ce3dbc879c9828ac04eab0f9e2d1f02cd","merged":null,"pr":null,"round":1,"files":0,"added":0,"removed":0,"seconds":0,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"033891f3f7f74f105230fbe0a1484c95de113efe3c694f468ea806bbe60f6efd"}}', '3eee62a663c45db29f43636414b7060f326a5a22806d0278e08b773f415ed0f1', '{"detail":["fdaa4993c3dde9fe917f7f22","spent is out of quota, and now paused."]}');
INSERT INTO events VALUES ('shop', 28, 1, 1798907724912, '782573556316920b', 'run-2', 'task.release', 2, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null},"from":"doing","former":"run-2","digests":{"why":"882648a339910d3cd4c40ce86df814c28e119a0c5066da07dd7269aac1b25c9d"}}', '8c16c3b02cfc3dcade8381af18309ca844a45e5829d852f37754b4b6a0f62c10', '{"why":["36e5d216f15fc56f7e47731b","R-0002 failed: agent_error"]}');
INSERT INTO events VALUES ('shop', 29, 1, 1798907724976, 'operator', 'operator', 'task.create', 3, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":["pay"],"after":[]},"digests":{"title":"8328e857c9b01e917ba715193906cbedc6a639390768da606a15a706f2a1deb5","body":"c3857589eaf65701763050e603633a304e3a5e6a3739cdac879851029cdd742a"}}', 'a7866b9dd02cc24a88c534398211d8c2cf04b1ad5f85f80085e64f7d04d573b0', '{"title":["36cc7b4d8a899ac240e86784","Repair the checkout"],"body":["92cc41b82db4e5858e952639","Zoë''s café 🙂\n\n    indented"]}');
INSERT INTO events VALUES ('shop', 30, 1, 1798907724994, 'operator', 'operator', 'task.create', 4, '{"rev":1,"set":{"status":"todo","priority":1,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[3]},"digests":{"title":"b25e191fcf61fa53b11baded1a60a03cf63100a2b28dad397af38d5299eac78f","body":"3c167a90a15fcd95f72c3cdcae8b069966f8942bc2cd5f1218487ddf3844f945"}}', '33b5381480fc55f27c7ec9bc36c7ecbf898b6ea9e66b4f25ac57cf3e57f4d054', '{"title":["57fc129e6fef762ceeff963f","Announce it"],"body":["b873e5e6a7660da60718e534",""]}');
INSERT INTO events VALUES ('shop', 31, 1, 1798907725008, 'operator', 'operator', 'task.create', 5, '{"rev":1,"set":{"status":"todo","priority":2,"parent":3,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"3ae58fb74aaa22c22aa2c5ad37c3f808a0f9283f1da7e57eb9d888aea6367b3c","body":"96059ce1e23fea7b37ffdc927e83a61af7fd0814a3fdf6fafbc760a2d4759356"}}', '96ab8bcba3b2e53b51b560f8a3f958908679eac3b39062da77535b9194835bfa', '{"title":["4648b39d56eb41a4d6929de2","Round the tax"],"body":["4cec56abad0e7c8f715fdd00",""]}');
INSERT INTO events VALUES ('shop', 32, 1, 1798907725018, 'operator', 'operator', 'task.create', 6, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"52f638552a4af2ecdf33365f0de1ca4e3c4b7220db8bbebb6010ee6836a4e9d0","body":"206978444e98c09f3b3ad740c2cedd746a80c7c86b0d099f52ecf1be8b1489cd"}}', 'd4185724afafb737785d0155ca590ecedd06a08be2c9bb848db7399c27849407', '{"title":["3062839b8a7f44f8b1595305","Take cheques"],"body":["e2e46d079d938011feba1c7e",""]}');
INSERT INTO events VALUES ('shop', 33, 1, 1798907725028, 'operator', 'operator', 'task.move', 6, '{"rev":2,"set":{"status":"dropped"},"from":"todo"}', 'fca6ae88b5653b85985cb5cf5700889b65ff26f3dc1a5200a4573ed7651f45f9', NULL);
INSERT INTO events VALUES ('shop', 34, 1, 1798907725039, 'operator', 'operator', 'task.create', 7, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":"now","criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"e9f2b1f714317cf660cda630afac7caf870175a23b90a8962ffbe760f03ff1d7","body":"95d4d975ebd45c5fda07384b8f8edbaa224148b13c0d8c42e432445f8f5a590a"}}', '639169d508e67bdfa7ae7e5a5e246a27909c8ddbdc1bd0a9964f97eb73f59f8c', '{"title":["926d671491e52d0292b219fa","Passkeys"],"body":["fbc15c5823543586c8e02868","Sign in without a password"]}');
INSERT INTO events VALUES ('shop', 35, 1, 1798907725073, 'operator', 'operator', 'plan.submit', NULL, '{"id":"T-0007","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","digests":{"plan":"09b600ad12cfed60ed01d70141f521a49cc1f17667226abeceb1896f0106e4fa"}}', '90db68793500f55df24f03c6c4d19f4b545d2395072a9258d4e3200c43b75d00', '{"plan":["43e36e659279c963a9d49bff","1. Store credentials.\n"]}');
INSERT INTO events VALUES ('shop', 36, 1, 1798907725211, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"judge","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","tries":1,"cost_usd":null}', '0745d062aef619cb203ed1543846c7dd4ebfc3fa298b12d6fc06a51c0ccc1b1d', NULL);
INSERT INTO events VALUES ('shop', 37, 1, 1798907725217, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"plan","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","seats":[36],"round":1,"is_last":false}', '9b9668c26e1581373c85da25236490f5999a01aebc955ea19f245421977904b8', NULL);
INSERT INTO events VALUES ('shop', 38, 1, 1798907725225, 'operator', 'operator', 'task.create', 8, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"4f5d3baa49cda19c075fb2161e4d79c8f5d9edd47afa848b6050a72683899361","body":"e6dec4c5a4b9297e585cd49ce34182182cb1ab4bb52e2f533fea20c205960998"}}', '0b05ea99f758e46a163b4cbaee6d7a81a5989a22618a7caf0c004a1201481424', '{"title":["1b962d6bc45249f03aa5151e","Tidy the login"],"body":["1a7ac2a61acbb3104ea6646c",""]}');
INSERT INTO events VALUES ('shop', 39, 1, 1798907725255, '912074fcc58a8a25', 'builder', 'task.claim', 5, '{"rev":2,"set":{"status":"doing","assignee":"912074fcc58a8a25","claimed_at":1798907725255,"repository":"shop","touches":["src/**"]},"from":"todo","holder":"builder"}', '1d85a2095320c71b86a03e0bb9804a5b0966c4e2265d6af3133393f907e1acba', NULL);
INSERT INTO events VALUES ('shop', 40, 1, 1798907725276, '912074fcc58a8a25', 'builder', 'task.handoff', 5, '{"rev":3,"set":{},"digests":{"note":"a5fd93046483c006fe692f08b5969eb53dece872ef6bdbec7684f0f761585ef9","handoff":"d6882050232fb49d66ac6ed53c75918dca940e27982e1d996f85a5f7dcf5c6c5"}}', '96ece012c10f12faa53d664c74df47e4c37fa8afb94eeea755c3d1da1bee120e', '{"note":["b62dffea0158ba7f5af0128c","Halves go to the even cent"],"handoff":["3d0b88c8dd2e0a79b177ed01","rounding"]}');
INSERT INTO events VALUES ('shop', 41, 1, 1798907725311, 'operator', 'operator', 'task.import', 9, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"times":{"created_at":1798907725308,"updated_at":1798907725308},"import":"beads","digests":{"title":"c9eac1bf8b403a3481f6dbfd73510694b659f0031d1f7024825e2ba5ddda29ac","body":"89aaa4b8572987ac2ad938d3fbb8ccf162e27a60892f32442c1644af15082538","past":"064561be64861acb10a1b1c5afaa2b20bed8d792369808d7c87055410ab1d6e0"}}', '723e6606ff792ab94223bec784126e6d878fe2bd8db8f7d40822c92c1beaeda4', '{"title":["6fe727ae85b13c644a470048","Gift cards"],"body":["01f149068d848ff4229f21ff",""],"past":["f6f60290ac952ae483ac9d8d","[{\"action\":\"create\",\"at\":1798907725308,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 42, 1, 1798907725311, 'operator', 'operator', 'task.import', 10, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[9]},"times":{"created_at":1798907725308,"updated_at":1798907725308},"import":"beads","digests":{"title":"d3a19b680cc1846f3e734006136cc57f8b18a11cf107f0544c93c4cb8c239da9","body":"0bb5ae93fe0230904e6eff827942e517ede31217077ef387cf6b24b8032dbe01","past":"dc4a0ba876400d50e215f3895a93378170bf75e9f915690aed34fae4ea169524"}}', '648eb6328fab853a02a38834b5a7230c3a6794a0575fbd29126588cad4cba7ad', '{"title":["d798180abd20fd482c9b9c18","Gift wrap"],"body":["a84cc26ee3feaae57055ce35",""],"past":["3e6251cbe32df64a17063756","[{\"action\":\"create\",\"at\":1798907725308,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 43, 1, 1798907726204, '17096ed1fb485b9a', 'claude-1', 'task.claim', 3, '{"rev":2,"set":{"status":"doing","assignee":"17096ed1fb485b9a","claimed_at":1798907726204,"minutes":45,"repository":"shop","touches":["src/cart.py"]},"from":"todo","holder":"claude-1"}', '77b6429b6513e74ea9d8b20aec93e7e13af81f17c4e3acd3db2a8de0c40a593f', NULL);
INSERT INTO events VALUES ('shop', 44, 1, 1798907726341, 'b2c54ee39e9c3be1', 'codex-1', 'task.claim', 8, '{"rev":2,"set":{"status":"doing","assignee":"b2c54ee39e9c3be1","claimed_at":1798907726340,"minutes":45,"repository":"shop","touches":["src/auth/**"],"exclusive":true},"from":"todo","holder":"codex-1"}', '5153ebc979a08bf9d0dc4ee305c5d006edef154b3a05de3481599519727c4af3', NULL);
INSERT INTO events VALUES ('shop', 45, 1, 1798907726676, '17096ed1fb485b9a', 'claude-1', 'agent.report', NULL, '{"digests":{"stage":"23713c5ff2361eb341278fdcb2d3eb70071a0b59d41a97053ff51035e2171688","note":"25f27dc77abb77faa19c3f7d7c7f2fa5991f32ea53406b757272af5c3696337f"}}', '40ee06d6c95b554e7dc4fc39881f30ed9c7ead635b91a04543fec9abf023371d', '{"stage":["e2569cb87d3f9505a36c9887","testing"],"note":["1df346de0aa77c1ff213f952","Nearly there"]}');
INSERT INTO events VALUES ('shop', 46, 1, 1798907726725, '17096ed1fb485b9a', 'claude-1', 'rotation.open', NULL, '{"id":"H-0001","host":"claude","claims":["T-0003"],"runs":[],"session":"claude:0b92bc4e-c5cc-4a77-a9b6-2294a27c2252","orchestrates":true,"digests":{"goal":"0c9eb816a9ce37e56910b4d7f650cc5aae8ec3e5c884aeff43e4e34e08373b9b","remaining":"adb1378befb6112094d9968c4b291d05ba4f437a83162c9b35ff09b72badcaa8","step1":"40c957d3071f743365ddcedf857d2f4a2b161218fae8909b44b6817ae367074d"}}', '2c684fdbe03a7170ea7e8e4657b8d41e0aa6105cd946c646e67c4fc4031b1e65', '{"goal":["20334aee74bb8f2128a5c4a2","Refunds"],"remaining":["2596d4da00f3709467c785a4","The tests"],"step1":["ca29057edd7a61607d3d2a4a","Merge"]}');
INSERT INTO events VALUES ('shop', 47, 1, 1798907726772, 'b2c54ee39e9c3be1', 'codex-1', 'task.release', 8, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false},"from":"doing","former":"codex-1","digests":{"why":"194c792e046725864c82e97e1bc8858a88d07a099de8be7defca4f248d2b7658"}}', 'd985c21cc90eb12bfacba75d2806adbb58b167895be59702541997a6b9e4794a', '{"why":["7987e8f9b0f593e6c26a550a","the session ended"]}');
INSERT INTO events VALUES ('shop', 48, 1, 1798907726824, 'dc3ca83d51172d5f', 'author', 'task.create', 11, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":["A used voucher is refused"],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"a9f229f8cf3d1075ff907e10b46cd8ce223ddaddb228ac0ae79eccd26f80e327","body":"cbaa58dc929f337a27e303b338dc85745055776e7d35a47aa97c9083cf95de41"}}', '1ce1ef25031919873bba3797b3127758c11a5f0b5954f4b5c6d1d1e51c10714d', '{"title":["5550d783394724e4e7524e6b","Take vouchers"],"body":["416cf396da9d9c91b350c157",""]}');
INSERT INTO events VALUES ('shop', 49, 1, 1798907726835, 'dc3ca83d51172d5f', 'author', 'task.claim', 11, '{"rev":2,"set":{"status":"doing","assignee":"dc3ca83d51172d5f","claimed_at":1798907726835},"from":"todo","holder":"author"}', '5260108509f2e24ebc78c564f30ac185db96f1d0ca6061439b206e3ca78626b6', NULL);
INSERT INTO events VALUES ('shop', 50, 1, 1798907726904, 'dc3ca83d51172d5f', 'author', 'task.finish', 11, '{"rev":3,"set":{"status":"review","branch":"vouchers","assignee":null,"claimed_at":null},"from":"doing","hand_in":{"author":"dc3ca83d51172d5f","handle":"author","is_recorded":true,"work":{"repository":"shop","tip":"62e8529a59ebcf667950bc0cbfe611325b7704bd","base":"022c2c0ce3dbc879c9828ac04eab0f9e2d1f02cd","head":"62e8529a59ebcf667950bc0cbfe611325b7704bd","snapshot":"62e8529a59ebcf667950bc0cbfe611325b7704bd","is_snapshot_whole":true,"needs_merge":true,"ref":"refs/treadle/hand-ins/c1d0c650-1/T-0011","since":1798907726835,"files":1,"added":1,"removed":0,"includes":[]}},"former":"author","digests":{"note":"ba5520cd340c894c660c93f7bfe9a6a92b4cbc73b28dc664163ccca9e0a0401a","branch":"ebf6953cf117618e3a440ed1548431d5c8f66681a3266d8235b95692a60a3864","files":"c4f2b5e94fcf68f433c20fe097442b92600564bad57b845ee481033a251ff3ad"}}', 'b8409063e039145cdc18f22b40268329794f82d50963e9343cbcfebb9ed28efd', '{"note":["83194b121bfb1d0a4c1073d6","No expiry yet"],"branch":["646b07d2f92c8c4c55d82c82","vouchers"],"files":["4158465645693e9de741daf1","vouchers.py"]}');
INSERT INTO events VALUES ('shop', 51, 1, 1798907726924, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-2pswwm2r","thread":"m-2pswwm2r","to_project":"shop","to_actor":"912074fcc58a8a25","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"199da8ceb164921b989475c7106a5e339d653915009a9307eb362284da39463d"}}', '3a1dcfc6efa16fe474276a3011e85ff99122216ae24739715b5c91b5fa832cc1', '{"body":["0798acc95d2681ecdca2b876","Mind the tax"]}');
INSERT INTO events VALUES ('shop', 52, 1, 1798907726941, '912074fcc58a8a25', 'builder', 'mail.send', NULL, '{"id":"m-0zdct8y3","thread":"m-2pswwm2r","to_project":"shop","to_actor":"operator","kind":"message","to":"@operator","reply_to":"m-2pswwm2r","digests":{"body":"6df207544a1c12e06b339a45394c7274668526135a7f67bda6cd74ad09faf3fa"}}', '03aea5394cbd70009c88deafae1763d7fdc1539e3434b620ca42b58e106cafee', '{"body":["3c6c67cf965bb0108548107a","I will"]}');
INSERT INTO events VALUES ('shop', 54, 1, 1798907726955, 'operator', 'operator', 'text.redact', NULL, '{"event":53}', '0e4c6ce6592d0b5951e3f715ca83e4dbfaaa49378f455bfe2c9486429eaf82df', NULL);
INSERT INTO events VALUES ('shop', 53, 1, 1798907726949, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-7zhygfmr","thread":"m-7zhygfmr","to_project":"shop","to_actor":"912074fcc58a8a25","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"3c31fe68850f4d548d882c2946a5b830ab0571cbc5192518d3db84cdf92c849e"}}', '6c41a7f8aa6f1d5f31b7631cf00c696052367a56a8e63a7c6c2948d31266cf97', '54');
INSERT INTO events VALUES ('shop', 58, 1, 1798907726990, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-y3t0rrzb","thread":"m-y3t0rrzb","to_project":"shop","to_actor":"912074fcc58a8a25","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"0de7d06df8bd42b55d8386e0880ec4c75e9314ed8295b26d21c882a2abf5ef32","subject":"438fbc5e6843c4b8393f2c7ec2d224f192b6f383f12bdc0da723ae1980fc05b0"}}', '1d0e86a4bfd7327838af2e5bacc2856fbf65f4e23a4d3361b3c51d8e9e7d36c0', '{"body":["bb31dfea467497bb9c422481","Euros"],"subject":["26a755445a6c794d1317bcf9","Q-0002 answered: Which currency?"]}');
INSERT INTO events VALUES ('shop', 59, 1, 1798907726992, 'operator', 'operator', 'question.answered', NULL, '{"num":2,"reply":"m-y3t0rrzb","chosen":null}', 'adb80aea83c0a6e6041808de34b99b9640b98ba92eaeafe71fa4fd6cb5c9adc1', NULL);
INSERT INTO events VALUES ('shop', 61, 1, 1798907727004, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-tpn31px4","thread":"m-tpn31px4","to_project":"shop","to_actor":"912074fcc58a8a25","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"05491f5aa3ea4e3cc388b80d704e2d3c449769509737109c43f1377fa9318842","subject":"7771021a6a10fa8c939a6a830e9508d402b34ccf9d99f7e7634ca8fcc8e8af49"}}', '9adb3cc282a98b716d6eb6655d887ba40e8dc457785bbb38a8e1d42a056d8c9b', '{"body":["1372b3a94d40ce3584d0a108","builder may publish the price list, once, until 2027-01-02T17:35:27.003Z. This message is not the grant: make the same request again, and go ahead only if that succeeds."],"subject":["3669afcdf325928e947afc99","E-0001 approved"]}');
INSERT INTO events VALUES ('shop', 62, 1, 1798907727005, 'operator', 'operator', 'effect.approved', NULL, '{"num":1,"reply":"m-tpn31px4","expires_at":1798911327003}', '1f8726df36614a0024d8423b24d19251470ae27862a7659af3ff21df3dd5ed75', NULL);
INSERT INTO events VALUES ('shop', 63, 1, 1798907727010, 'operator', 'operator', 'access.denied', NULL, '{"host":"gemini"}', '0609d43da8f20df19e8aaf186fdbe6720c4bfe7d55d2c314fe69c0ef3ad79d9d', NULL);
INSERT INTO events VALUES ('shop', 55, 1, 1798907726961, '912074fcc58a8a25', 'builder', 'notice.post', NULL, '{"expires_at":1798936526961,"digests":{"notice":"0c20171baea567b124bb2d219df8b0ec71cbb535d315a9205fee1a4ca0506cde"}}', 'e4daf968b5862eb31d73ac5318433a398d2c9c471524e1d5efc649c3f7e40f72', '{"notice":["a2bf369915d30eb06b811406","Frozen on Friday"]}');
INSERT INTO events VALUES ('shop', 56, 1, 1798907726971, '912074fcc58a8a25', 'builder', 'question.open', NULL, '{"num":1,"blocks":[4],"digests":{"question":"4e972a3f1c345859ff65bc2822aec1ec284e9ba25b1661fb5eef050e6703c0b9","option0":"2af0778ce3ae8aaef53aeaa131fe2834e460518c21342dcd9df779a12151f25e","option1":"51ca7ba8abe6caa79221f7423b9321916f7fd90a2f5b41f54af7a36300c1cd3f"}}', '4e331e64811995f8f1944aa17c1bdabcc4f619bf8ae63a469e955d00db2ee57c', '{"question":["c720a0b84b4f01cd985a5808","Which bank?"],"option0":["f4aa5f143299c4240441bcdc","North"],"option1":["fea711b5953ce1fc00fd467d","South"]}');
INSERT INTO events VALUES ('shop', 57, 1, 1798907726981, '912074fcc58a8a25', 'builder', 'question.open', NULL, '{"num":2,"blocks":[],"digests":{"question":"3df634c62731609303372d9609e0e28342a4026cd775b5c2151d81d30e5a0d88"}}', '1118a4ccbdeb3088d3a6cd34ea78c8036eefdd266b02e006d93bd8bf64d28e4d', '{"question":["2c2ced406f8b83d001fb54fe","Which currency?"]}');
INSERT INTO events VALUES ('shop', 60, 1, 1798907726999, '912074fcc58a8a25', 'builder', 'effect.open', NULL, '{"num":1,"effect":"publish","digests":{"target":"b0bd8d050a50e040c1841ad41eeec3015bfe03287b2371369042b7ec2ff8282d"}}', '25304d7a6fe07af744b8cd0b205adc4f280c1f1fcccb2fb18b6454bedb13982f', '{"target":["e9c3ae56aea269fd5cb21152","the price list"]}');
INSERT INTO events VALUES ('blog', 1, 1, 1798907727111, 'operator', 'operator', 'project.create', NULL, '{}', '4cb53339118a593248c7be429d6ae6392278b517f34dd957e9885a66bd1e3159', NULL);
INSERT INTO events VALUES ('blog', 2, 1, 1798907727118, 'operator', 'operator', 'project.clone', NULL, '{"repository":"blog"}', 'e4dc8b2ab5a072997fc3301a3b82f92cfbfc165b1ec93931739a2fe3f236a037', NULL);
INSERT INTO events VALUES ('blog', 3, 1, 1798907727260, 'operator', 'operator', 'token.create', NULL, '{"id":"ana","owner":"ana","role":"agent"}', 'cdca9df4d1fe11b798659661623ae5b91e4d9784e5a1dfd9ab49337a817b75fb', NULL);
INSERT INTO events VALUES ('blog', 4, 1, 1798907727294, 'd1d319c4aa127036', 'ana', 'project.clone', NULL, '{"repository":"blog","token":"ana"}', '8d7a11b6f42789751b47301b279839affb04f1f74abca278e3b47c30581fa150', NULL);
INSERT INTO events VALUES ('blog', 5, 1, 1798907727336, 'operator', 'operator', 'token.create', NULL, '{"id":"metrics","owner":"metrics","role":"agent"}', '91e709d06d760856958d06a9c4dac21d49fb2981e260994b2dc51b074161367f', NULL);
INSERT INTO events VALUES ('blog', 6, 1, 1798907727353, 'operator', 'operator', 'token.revoke', NULL, '{"id":"metrics"}', 'ef27a282a5bd1f0c56cdb0482c2a5e9fe10f3746ee66d9c11a0fbe2c5aeec75f', NULL);
INSERT INTO events VALUES ('blog', 7, 1, 1798907727369, 'operator', 'operator', 'token.create', NULL, '{"id":"contractor","owner":"contractor","role":"agent"}', 'db9b3d4530ead2b72815a1846e20b9c4b45fbdb1094467eaeabd0896afa98776', NULL);
INSERT INTO events VALUES ('blog', 8, 1, 1798907727389, 'd1d319c4aa127036', 'ana', 'task.create', 1, '{"rev":1,"set":{"status":"backlog","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"19eb391b208aad2bae87cca58bb596b1dc66e7f797b85b39947e0cd29c0fea94","body":"70eb6fe564e65d964c79c389eba6a1a4e40c83ca7b43ca5ca1963b063020dd88"},"token":"ana"}', '84c5b1a635ba19520fb680294d4f67dbd90394355e0dd331c1a14ee1cf434917', '{"title":["f338743eac3809c313f6f64e","Write about the checkout"],"body":["0a3828788174db3089c0bef6",""]}');
INSERT INTO events VALUES ('blog', 9, 1, 1798907727410, 'd1d319c4aa127036', 'ana', 'memory.write', NULL, '{"id":"ana:7a186bb0","token":"ana"}', '49b25b52e6868c371e64d6dc2cf77fdce7076920a166849d57e7a09b8e434ea8', NULL);
INSERT INTO events VALUES ('blog', 10, 1, 1798907727425, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-1g9skhqf","thread":"m-1g9skhqf","to_project":"shop","to_actor":null,"kind":"request","to":"project:shop","reply_to":null,"digests":{"body":"04056d7b9baaec7ca82ac32b08f13509823ef69ba0de48be2106aaa29fc64a89"}}', '17b5b7fafff285d75dee85df395d9165d361e605ec832ee210689f213881e532', '{"body":["aa13d40ce558e23896956cf9","Send us the prices"]}');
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
INSERT INTO results VALUES ('shop', 'operator', 'task_add', 'once', '3d33d97cf5d9b27c1a616bf16ae9fe23c2098454a25d6ff829530e2806bd7e63', '{"id": "T-0004", "title": "Announce it", "status": "todo", "assignee": null, "rev": 1, "priority": 1, "ready": false, "after": ["T-0003"], "blocked_by": ["T-0003"], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "criteria": [], "claim": null, "created": "2027-01-02T16:35:24.994Z", "updated": "2027-01-02T16:35:24.994Z"}', NULL);
INSERT INTO results VALUES ('blog', 'd1d319c4aa127036', 'task_add', 'retry-208eaf6fd806ef40b9404abc', '8c8bde3342ddaf99e761c8e57874a606d0dd1b489c39b41cb2f2c18b7c7c531b', '{"id": "T-0001", "title": "Write about the checkout", "status": "backlog", "assignee": null, "rev": 1, "priority": 2, "ready": true, "after": [], "blocked_by": [], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "criteria": [], "claim": null, "created": "2027-01-02T16:35:27.389Z", "updated": "2027-01-02T16:35:27.389Z"}', 1798994127395);
INSERT INTO results VALUES ('blog', 'd1d319c4aa127036', 'memory_write', 'retry-83ed89164b674dabe2ef8ef4', 'b9938f75a06aeec76be47a0b407337e7527ee99218fdf2bed76ce78880c2490e', '"ana:7a186bb0"', 1798994127410);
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
INSERT INTO actors VALUES ('3756bb6dc9bc8e74', 'run-1', 'run-1', 1, 'run:', NULL, 1, 1798907723745, 'gone', 34961959, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('782573556316920b', 'run-2', 'run-2', 1, 'run:', NULL, 1, 1798907724737, 'gone', 34962950, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('912074fcc58a8a25', 'builder', 'builder', 0, NULL, NULL, 0, 1798907725242, 'gone', 34963456, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('17096ed1fb485b9a', 'claude-1', 'claude-1', 1, 'claude:0b92bc4e-c5cc-4a77-a9b6-2294a27c2252', 'gone|23899|gone+3496353', 0, 1798907726130, 'gone', 34964343, 0, 'orchestrator', '/tmp/treadle-release/test_fill_postgresql_0/0b92bc4e-c5cc-4a77-a9b6-2294a27c2252.jsonl', NULL, '', NULL);
INSERT INTO actors VALUES ('b2c54ee39e9c3be1', 'codex-1', 'codex-1', 1, 'codex:d1c44747-8cb2-4894-8b42-9ecd73578bbe', NULL, 0, 1798907726272, 'gone', 34964486, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('dc3ca83d51172d5f', 'author', 'author', 0, NULL, NULL, 0, 1798907726816, 'gone', 34965030, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('operator', 'operator', 'operator', 0, NULL, NULL, 0, 1798907726920, 'gone', 34965134, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('d1d319c4aa127036', 'ana', 'ana', 0, NULL, NULL, 0, 1798907727302, '', 34965516, 0, NULL, NULL, NULL, 'ana', NULL);
INSERT INTO actors VALUES ('ee3a045e31fe94fd', 'metrics', 'metrics', 0, NULL, NULL, 0, 1798907727335, '', 34965549, 0, NULL, NULL, NULL, 'metrics', NULL);
INSERT INTO actors VALUES ('4bc58ce7aa411ca5', 'contractor', 'contractor', 0, NULL, NULL, 0, 1798907727367, '', 34965581, 0, NULL, NULL, NULL, 'contractor', NULL);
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
INSERT INTO sessions VALUES ('claude:0b92bc4e-c5cc-4a77-a9b6-2294a27c2252', '17096ed1fb485b9a');
INSERT INTO sessions VALUES ('codex:d1c44747-8cb2-4894-8b42-9ecd73578bbe', 'b2c54ee39e9c3be1');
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
INSERT INTO presence VALUES ('shop', '912074fcc58a8a25', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798907725244, NULL, NULL, 0);
INSERT INTO presence VALUES ('shop', 'b2c54ee39e9c3be1', '/tmp/treadle-release/test_fill_postgresql_0/side', 'side', 1798907726273, NULL, NULL, 1798907726273);
INSERT INTO presence VALUES ('shop', '17096ed1fb485b9a', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798907726132, 45, NULL, 1798907726132);
INSERT INTO presence VALUES ('shop', 'dc3ca83d51172d5f', '/tmp/treadle-release/test_fill_postgresql_0/vouchers', 'vouchers', 1798907726817, NULL, NULL, 0);
INSERT INTO presence VALUES ('blog', 'd1d319c4aa127036', NULL, NULL, 1798907727386, NULL, NULL, 0);
CREATE INDEX presence_by_actor ON presence (actor, project);
CREATE TABLE said (
    session TEXT NOT NULL,
    topic TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (session, topic)
);
INSERT INTO said VALUES ('claude:0b92bc4e-c5cc-4a77-a9b6-2294a27c2252', 'briefing', 1798907726155);
INSERT INTO said VALUES ('codex:d1c44747-8cb2-4894-8b42-9ecd73578bbe', 'briefing', 1798907726292);
INSERT INTO said VALUES ('claude:0b92bc4e-c5cc-4a77-a9b6-2294a27c2252', 'claim shop 5 1798907725255', 1798907726402);
INSERT INTO said VALUES ('codex:d1c44747-8cb2-4894-8b42-9ecd73578bbe', 'edits 17096ed1fb485b9a 1798907726438 src/cart.py', 1798907726488);
INSERT INTO said VALUES ('codex:d1c44747-8cb2-4894-8b42-9ecd73578bbe', 'claim shop 3 1798907726204', 1798907726489);
INSERT INTO said VALUES ('codex:d1c44747-8cb2-4894-8b42-9ecd73578bbe', 'claim shop 5 1798907725255', 1798907726489);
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
INSERT INTO rotations VALUES ('shop', 1, 46, '17096ed1fb485b9a', 'claude:0b92bc4e-c5cc-4a77-a9b6-2294a27c2252', 'waiting', 'c0880210c80b45cff3d7f530', '/tmp/treadle-release/test_fill_postgresql_0/shop');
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
INSERT INTO tasks VALUES ('shop', 1, 4, 1798907720925, 1798907724442, 'done', 2, NULL, NULL, NULL, 'treadle/R-0001-count-to-one', NULL, NULL, NULL, NULL, '[]', 0, 'Count to one', '', NULL, 'done  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 2, 3, 1798907724528, 1798907724912, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Count to two', '', NULL, 'todo  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 6, 2, 1798907725018, 1798907725028, 'dropped', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Take cheques', '', NULL, 'dropped  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 7, 1, 1798907725039, 1798907725039, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Passkeys', 'Sign in without a password', 'now', 'todo  -1: (deliverables)', NULL);
INSERT INTO tasks VALUES ('shop', 5, 3, 1798907725008, 1798907725276, 'doing', 2, 3, NULL, NULL, NULL, '912074fcc58a8a25', 1798907725255, NULL, 'shop', '["src/**"]', 0, 'Round the tax', '', NULL, 'doing 912074fcc58a8a25 -1:', NULL);
INSERT INTO tasks VALUES ('shop', 9, 1, 1798907725308, 1798907725308, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift cards', '', NULL, 'todo  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 10, 1, 1798907725308, 1798907725308, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift wrap', '', NULL, 'todo  -1: todo', NULL);
INSERT INTO tasks VALUES ('shop', 3, 2, 1798907724976, 1798907726204, 'doing', 2, NULL, NULL, NULL, NULL, '17096ed1fb485b9a', 1798907726204, 45, 'shop', '["src/cart.py"]', 0, 'Repair the checkout', 'Zoë''s café 🙂

    indented', NULL, 'doing 17096ed1fb485b9a 45:', NULL);
INSERT INTO tasks VALUES ('shop', 8, 3, 1798907725225, 1798907726772, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Tidy the login', '', NULL, 'todo  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 11, 3, 1798907726824, 1798907726904, 'review', 2, NULL, NULL, NULL, 'vouchers', NULL, NULL, NULL, NULL, '[]', 0, 'Take vouchers', '', NULL, 'review  -1:', '["A used voucher is refused"]');
INSERT INTO tasks VALUES ('shop', 4, 1, 1798907724994, 1798907724994, 'todo', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Announce it', '', NULL, 'todo  -1: (answer) doing', NULL);
INSERT INTO tasks VALUES ('blog', 1, 1, 1798907727389, 1798907727389, 'backlog', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Write about the checkout', '', NULL, 'backlog  -1:', NULL);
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
INSERT INTO piles VALUES ('shop', 'doing 17096ed1fb485b9a 45:', 'doing', '17096ed1fb485b9a', 45, 1);
INSERT INTO piles VALUES ('shop', 'doing 912074fcc58a8a25 -1:', 'doing', '912074fcc58a8a25', NULL, 1);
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
INSERT INTO alerts VALUES ('912074fcc58a8a25', 'shop', 43, 3, 'paths', 0);
INSERT INTO alerts VALUES ('912074fcc58a8a25', 'shop', 47, 8, 'released', 0);
CREATE INDEX alerts_by_task ON alerts (project, task);
CREATE TABLE parked (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    claim TEXT NOT NULL,
    PRIMARY KEY (actor, project, task)
);
INSERT INTO parked VALUES ('b2c54ee39e9c3be1', 'shop', 8, '{"status": "doing", "minutes": 45, "repository": "shop", "touches": ["src/auth/**"], "exclusive": true, "left_in": "todo"}');
CREATE TABLE watchers (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    actor TEXT NOT NULL,
    because BIGINT NOT NULL, 
    PRIMARY KEY (project, task, actor, because)
);
INSERT INTO watchers VALUES ('shop', 3, '912074fcc58a8a25', 5);
INSERT INTO watchers VALUES ('shop', 5, '17096ed1fb485b9a', 3);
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
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/shop', '17096ed1fb485b9a', 1798907726438, '022c2c0ce3dbc879c9828ac04eab0f9e2d1f02cd');
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/side', 'b2c54ee39e9c3be1', 1798907726525, '022c2c0ce3dbc879c9828ac04eab0f9e2d1f02cd');
CREATE TABLE workplaces (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    actor TEXT NOT NULL,
    PRIMARY KEY (project, worktree)
);
INSERT INTO workplaces VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', 'b2c54ee39e9c3be1');
INSERT INTO workplaces VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/vouchers', 'dc3ca83d51172d5f');
CREATE TABLE radar_pairs (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    other TEXT NOT NULL,
    finding TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    tried_at BIGINT NOT NULL,
    PRIMARY KEY (project, worktree, other)
);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '{"paths": ["src/cart.py"], "conflicts": ["src/cart.py"], "unchecked": {}, "state": "732955a1bcb1cdd20e5ee678db0d4d8b4fdefcaf4a2bd314f36cc9ce619e95e8", "read": ["src/cart.py"], "trunk": null}', 1798907726567, 1798907726567);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '{"paths": [], "conflicts": [], "unchecked": {}, "state": "091298c5bada36c27f5a0dd40fe85d1bde091940be09369af70c1b0b4bf98dca", "read": [], "trunk": null}', 1798907726567, 1798907726567);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '/tmp/treadle-release/test_fill_postgresql_0/side', '{"paths": [], "conflicts": [], "unchecked": {}, "state": "4632777c62a85bf18a34293344c77f4521263aefe35bdc5899248f296c3cb97a", "read": [], "trunk": null}', 1798907726567, 1798907726567);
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
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '17096ed1fb485b9a', '{"codex-1": ["src/cart.py"]}', '[]');
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'b2c54ee39e9c3be1', '{"claude-1": ["src/cart.py"]}', '[]');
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
INSERT INTO messages VALUES ('blog', 10, 'm-1g9skhqf', 'm-1g9skhqf', 0, 1798907727425, 'operator', 'shop', NULL, 1799512527424);
INSERT INTO messages VALUES ('shop', 51, 'm-2pswwm2r', 'm-2pswwm2r', 0, 1798907726924, 'operator', 'shop', '912074fcc58a8a25', 0);
INSERT INTO messages VALUES ('shop', 52, 'm-0zdct8y3', 'm-2pswwm2r', 1, 1798907726941, '912074fcc58a8a25', 'shop', 'operator', 0);
INSERT INTO messages VALUES ('shop', 53, 'm-7zhygfmr', 'm-7zhygfmr', 0, 1798907726949, 'operator', 'shop', '912074fcc58a8a25', 0);
INSERT INTO messages VALUES ('shop', 58, 'm-y3t0rrzb', 'm-y3t0rrzb', 0, 1798907726990, 'operator', 'shop', '912074fcc58a8a25', 0);
INSERT INTO messages VALUES ('shop', 61, 'm-tpn31px4', 'm-tpn31px4', 0, 1798907727004, 'operator', 'shop', '912074fcc58a8a25', 0);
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
INSERT INTO mailboxes VALUES ('blog', 'd1d319c4aa127036', 0, 0, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '17096ed1fb485b9a', 1, 1, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '912074fcc58a8a25', 5, 5, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', 'b2c54ee39e9c3be1', 0, 0, 0, 0, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', 'dc3ca83d51172d5f', 1, 1, 0, 1, NULL, 0);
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
INSERT INTO deliveries VALUES ('shop', '17096ed1fb485b9a', 1, 'm-1g9skhqf', 0, 0);
INSERT INTO deliveries VALUES ('shop', '912074fcc58a8a25', 1, 'm-2pswwm2r', 0, 0);
INSERT INTO deliveries VALUES ('shop', '912074fcc58a8a25', 2, 'm-7zhygfmr', 0, 0);
INSERT INTO deliveries VALUES ('shop', '912074fcc58a8a25', 3, 'm-y3t0rrzb', 0, 0);
INSERT INTO deliveries VALUES ('shop', '912074fcc58a8a25', 4, 'm-tpn31px4', 0, 0);
INSERT INTO deliveries VALUES ('shop', '912074fcc58a8a25', 5, 'm-1g9skhqf', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'dc3ca83d51172d5f', 1, 'm-1g9skhqf', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'operator', 1, 'm-0zdct8y3', 0, 0);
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
INSERT INTO requests VALUES ('m-1g9skhqf', 'blog', 'shop', 'open', 1799512527424, NULL, NULL);
CREATE INDEX requests_open ON requests (project, deadline) WHERE state = 'open';
CREATE INDEX requests_by_task ON requests (to_project, task) WHERE task IS NOT NULL;
CREATE TABLE notices (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (project, seq)
);
INSERT INTO notices VALUES ('shop', 55, 1798936526961);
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
INSERT INTO petitions VALUES ('shop', 'question', 1, 56, '912074fcc58a8a25', 'open', NULL, NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'question', 2, 57, '912074fcc58a8a25', 'answered', 'm-y3t0rrzb', NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'effect', 1, 60, '912074fcc58a8a25', 'approved', 'm-tpn31px4', NULL, 1798911327003);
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
INSERT INTO runs VALUES ('shop', 1, 1, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":1,"title":"Count to one","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/$TREADLE_TASK\""],"name":"script"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000,"sandbox":"auto","sandbox_read":[],"sandbox_write":["/tmp/treadle-release/test_fill_postgresql_0/scripts"]},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"5fcb0d9ba59341dded75fa7d24ecaebe467d67ae","head":"5fcb0d9ba59341dded75fa7d24ecaebe467d67ae","tree":"b39766e1b9638fbe23f2b6bd78f33ad52c85caba","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false,"ci_grace":60000,"criteria":"","rev":1,"hand_in":null,"hand_in_ref":null}', '8545f1a6a31ec1e0a1aeaeb0afcf19095d2b0b3bc88fba913c36ced796d3e824', 1798907723219, 1798907724452, 1798907723237, 1798907724438, '3756bb6dc9bc8e74', 'merged', NULL, 'It is in main as 022c2c0ce3.', NULL, 3, NULL, 29215, 'treadle/R-0001-count-to-one', '5fcb0d9ba59341dded75fa7d24ecaebe467d67ae', 'd3385c3d605ff2956d4a4b9d4e2bd9be06230bf4', NULL, 'b39766e1b9638fbe23f2b6bd78f33ad52c85caba', 1, 1, NULL, 1798907724347, 0, '022c2c0ce3dbc879c9828ac04eab0f9e2d1f02cd', '022c2c0ce3dbc879c9828ac04eab0f9e2d1f02cd', NULL, 'home:d935654a', 'd935654a', NULL, 0);
INSERT INTO runs VALUES ('shop', 2, 2, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":2,"title":"Count to two","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/spent\""],"name":"spent"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000,"sandbox":"auto","sandbox_read":[],"sandbox_write":["/tmp/treadle-release/test_fill_postgresql_0/scripts"]},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"022c2c0ce3dbc879c9828ac04eab0f9e2d1f02cd","head":"022c2c0ce3dbc879c9828ac04eab0f9e2d1f02cd","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false,"ci_grace":60000,"criteria":"","rev":1,"hand_in":null,"hand_in_ref":null}', '3f1ae108bedf57a0ffea575c092c80a652898ead15cfdac60d1e1d7acd497036', 1798907724610, 1798907724920, 1798907724624, 1798907724908, '782573556316920b', 'failed', 'agent_error', 'spent is out of quota, and now paused.', NULL, 3, NULL, 21357, 'treadle/R-0002-count-to-two', '022c2c0ce3dbc879c9828ac04eab0f9e2d1f02cd', '022c2c0ce3dbc879c9828ac04eab0f9e2d1f02cd', NULL, 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', 1, 1, NULL, NULL, 0, NULL, NULL, NULL, 'home:d935654a', 'd935654a', NULL, 0);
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
INSERT INTO verdicts VALUES ('shop', 'd3385c3d605ff2956d4a4b9d4e2bd9be06230bf4', 'a839659a95ab74f646b27b2056460b0d', 11);
INSERT INTO verdicts VALUES ('shop', 'd3385c3d605ff2956d4a4b9d4e2bd9be06230bf4', 'fc1ff2cd7cb6279a570134bfc55271c8', 12);
INSERT INTO verdicts VALUES ('shop', 'd3385c3d605ff2956d4a4b9d4e2bd9be06230bf4', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', 'd3385c3d605ff2956d4a4b9d4e2bd9be06230bf4', '1aa10a5d208773bbe23527df7ed90a8e', 14);
INSERT INTO verdicts VALUES ('shop', 'd3385c3d605ff2956d4a4b9d4e2bd9be06230bf4', '209482ddbb4dec1289aeb7b176480b08', 16);
INSERT INTO verdicts VALUES ('shop', 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', '209482ddbb4dec1289aeb7b176480b08', 16);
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
INSERT INTO launches VALUES ('shop', 1, 1, 1798907723880, 'script', 'write', NULL, NULL, NULL, NULL, 41);
INSERT INTO launches VALUES ('shop', 1, 2, 1798907724268, 'judge', 'review', NULL, NULL, NULL, NULL, 19);
INSERT INTO launches VALUES ('shop', 2, 1, 1798907724855, 'spent', 'write', NULL, NULL, NULL, NULL, 23);
CREATE TABLE paused_lanes (
    project TEXT NOT NULL,
    lane TEXT NOT NULL,
    resumes_at BIGINT NOT NULL,
    PRIMARY KEY (project, lane)
);
INSERT INTO paused_lanes VALUES ('shop', 'spent', 1798909524887);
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
INSERT INTO run_logs VALUES ('shop', 1, '[16:35:23] round 1 of 1: script is working
[16:35:24] committed d3385c3d60: 1 file changed
[16:35:24] checking test
$ ! git grep --line-number BROKEN -- ''*.txt''
[16:35:24] judge is reviewing
{"verdict": "pass", "findings": []}
[16:35:24] merged: It is in main as 022c2c0ce3.
', 275, 275);
INSERT INTO run_logs VALUES ('shop', 2, '[16:35:24] round 1 of 1: spent is working
[16:35:24] failed (agent_error): spent is out of quota, and now paused.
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
INSERT INTO run_diffs VALUES ('shop', 1, '5fcb0d9ba59341dded75fa7d24ecaebe467d67ae', 'd3385c3d605ff2956d4a4b9d4e2bd9be06230bf4', '["one.txt"]', ' one.txt | 1 +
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
INSERT INTO tokens VALUES ('c4d2ee6a29b5da6987cee4ee34602d8bf6d3cf4c3591c66ff060892c3b814e11', 'ana', 'ana', 'agent', '["blog"]', 1798907727259, NULL, NULL, 7776000000, 1798907727287);
INSERT INTO tokens VALUES ('d80aacd1e5bc24e37777d7a57e0048835696d6e53f6c2067e06b8c71815fb1bf', 'metrics', 'metrics', 'agent', '["blog"]', 1798907727336, 1798907727353, NULL, 7776000000, NULL);
INSERT INTO tokens VALUES ('a5bfd7c803944aa8c6e1393a9b27969b09b552e125d27a8932b791ee86649ad7', 'contractor', 'contractor', 'agent', '["blog"]', 1798907727369, NULL, 2113403727364, NULL, 1798907727369);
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
INSERT INTO memory_files VALUES ('blog', 'ana-note-posts-have-500-words-b38f.md', 1798907727408, 200, '---
id: "7a186bb0"
agent: "ana"
platform: "cli"
timestamp: "2027-01-02T16:35:27Z"
type: "note"
tier: "hot"
summary: "Posts have 500 words"
project_id: "blog"
session_id: "sess-6ac02e52"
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
INSERT INTO hand_ins VALUES ('shop', 50, 11, 'dc3ca83d51172d5f', 1798907726904, '62e8529a59ebcf667950bc0cbfe611325b7704bd', NULL, '62e8529a59eb');
CREATE TABLE backup_files (area TEXT, name BLOB, modified INTEGER, content BLOB);
INSERT INTO backup_files VALUES ('settings', X'636F6E6669672E746F6D6C', 1798907720879042674, X'5B636C61696D735D0A6D696E75746573203D2034350A');
INSERT INTO backup_files VALUES ('memory', X'6275696C6465722D7461736B2D636865636B2D7468652D63656E74732D303936322E6D64', 1798907727049554971, X'2D2D2D0A69643A20226235663438333261220A6167656E743A20226275696C646572220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431363A33353A32375A220A747970653A20227461736B220A746965723A2022686F74220A73756D6D6172793A2022436865636B207468652063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D6662393539306434220A7374617475733A20226F70656E220A61737369676E65645F746F3A2022616E61220A2D2D2D0A0A4279204D6F6E6461792E0A');
INSERT INTO backup_files VALUES ('memory', X'6F70657261746F722D6465636973696F6E2D636172742D746F74616C732D6172652D696E74656765722D63656E74732D306638652E6D64', 1798907727042374411, X'2D2D2D0A69643A20223466643262316433220A6167656E743A20226F70657261746F72220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431363A33353A32375A220A747970653A20226465636973696F6E220A746965723A2022686F74220A73756D6D6172793A20224361727420746F74616C732061726520696E74656765722063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D6431623936373534220A746167733A205B22706179225D0A726576697365733A20226F70657261746F723A3034663237643362220A2D2D2D0A0A466C6F6174732064726966742C20696E205A6FC3AB277320636166C3A920746F6F2E0A');
INSERT INTO backup_files VALUES ('memory', X'6F70657261746F722D6465636973696F6E2D636172742D746F74616C732D6172652D696E74656765722D63656E74732D396335332E6D64', 1798907727017282176, X'2D2D2D0A69643A20223034663237643362220A6167656E743A20226F70657261746F72220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431363A33353A32375A220A747970653A20226465636973696F6E220A746965723A2022686F74220A73756D6D6172793A20224361727420746F74616C732061726520696E74656765722063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D3336623836373336220A746167733A205B22706179225D0A2D2D2D0A0A466C6F6174732064726966742E0A');
INSERT INTO backup_files VALUES ('logs', X'73686F702D6331643063362F522D303030312F6C6F67', 1798907724449539919, X'5B31363A33353A32335D20726F756E642031206F6620313A2073637269707420697320776F726B696E670A5B31363A33353A32345D20636F6D6D697474656420643333383563336436303A20312066696C65206368616E6765640A5B31363A33353A32345D20636865636B696E6720746573740A242021206769742067726570202D2D6C696E652D6E756D6265722042524F4B454E202D2D20272A2E747874270A5B31363A33353A32345D206A7564676520697320726576696577696E670A7B2276657264696374223A202270617373222C202266696E64696E6773223A205B5D7D0A5B31363A33353A32345D206D65726765643A20497420697320696E206D61696E20617320303232633263306365332E0A');
INSERT INTO backup_files VALUES ('logs', X'73686F702D6331643063362F522D303030322F6C6F67', 1798907724917539941, X'5B31363A33353A32345D20726F756E642031206F6620313A207370656E7420697320776F726B696E670A5B31363A33353A32345D206661696C656420286167656E745F6572726F72293A207370656E74206973206F7574206F662071756F74612C20616E64206E6F77207061757365642E0A');
COMMIT;
