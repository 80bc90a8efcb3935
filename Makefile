# Each target sets up what it needs, inside this folder. It takes Python 3.11+, git and make.
PYTHON ?= python3
UV := .tools/uv/bin/uv
BIN := .venv/bin
# Followed by a folder and conda-forge's packages.
CONDA := micromamba create --quiet --yes --root-prefix $(CURDIR)/.tools/mamba --channel conda-forge --prefix
# Two more than the cores, since tests often wait for a process.
WORKERS ?= $(shell $(PYTHON) -c 'import os; print((os.cpu_count() or 1) + 2)')

.PHONY: demo check test lint bench soak fuzz release-fixture docs hosts gh semantic toolchains projects lock clean

demo: .venv/.synced
	$(BIN)/treadle demo --check

# Lint, and the tests that need no program but git and a shell, less the slowest.
check: lint
	$(MAKE) test ARGS='-m "not programs and not slow" $(ARGS)'

test: .venv/.synced
	$(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal $(ARGS)

lint: .venv/.synced
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# EVIDENCE names the folder of projects that `bench/evidence.py --help` describes.
bench: .venv/.synced semantic $(if $(filter peer,$(or $(PARTS),peer)),.tools/peer/.synced)
	for part in $(or $(PARTS),speed peer scale imports mail radar runs isolation memory recall context hub dashboard simulation evidence); do $(BIN)/python bench/$$part.py $(ARGS) || exit; done

# Ten minutes on both engines, side by side. ARGS takes --minutes, --engine and --seed.
soak: .venv/.synced
	$(BIN)/python bench/soak.py $(ARGS)

# The property tests, with TIMES as many examples, all new, and a search for inputs that are slow.
fuzz: .venv/.synced
	FUZZ_TIMES=$(or $(TIMES),100) $(BIN)/pytest tests/fuzz --timeout 0 --hypothesis-show-statistics $(ARGS)

# In a fixed folder, because the journal's hashes cover paths.
release-fixture: .venv/.synced
	$(BIN)/pytest --quiet --exitfirst --require-programs --basetemp /tmp/treadle-release tests/releases/record.py
	rm -rf /tmp/treadle-release

docs: .venv/.synced
	$(BIN)/python scripts/generate_client.py
	$(BIN)/python scripts/generate_reference.py > docs/reference.md
	$(BIN)/python scripts/generate_manifests.py

# The pinned agent CLIs that the tests drive, a Node new enough for them, PowerShell, and a git that
# knows reftables. Needs micromamba.
hosts: .tools/hosts/.synced

# GitHub's CLI and its published GraphQL schema, for the tests of pull requests. Needs micromamba and npm.
gh:
	$(CONDA) $(CURDIR)/.tools/gh gh=2.102.0
	npm install --prefix .tools/gh --no-audit --no-fund --no-save --ignore-scripts \
		@octokit/graphql-schema@16.0.0

# The pinned extra, apart from .venv so that only its own tests and the benchmark load the model.
semantic: .tools/semantic/.synced

# The pinned package managers and build backends that the tests of environments drive. Needs npm.
toolchains: .tools/toolchains/.synced

# The public projects that tests/real_projects runs on.
projects: .tools/projects/.synced

lock: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --group dev pyproject.toml \
		--custom-compile-command "make lock" --no-annotate --output-file requirements.lock
	$(UV) pip compile --quiet --universal --python-version 3.11 --extra semantic pyproject.toml \
		--excludes requirements.lock \
		--custom-compile-command "make lock" --no-annotate --output-file semantic.lock

clean:
	rm -rf .venv .tools

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/python -m pip install --quiet uv

.venv/.synced: pyproject.toml hatch_build.py requirements.lock | $(UV)
	test -x $(BIN)/python || $(PYTHON) -m venv --without-pip .venv
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode \
		--requirement requirements.lock --editable .
	touch $@

.tools/hosts/.synced: tests/real/package.json tests/real/runtimes.txt
	rm -rf $(@D)
	$(CONDA) $(CURDIR)/$(@D)/runtimes --file tests/real/runtimes.txt
	cp $< $(@D)/
	PATH="$(CURDIR)/$(@D)/runtimes/bin:$$PATH" npm install --prefix $(@D) --no-audit --no-fund --no-package-lock
	touch $@

# What `make bench` compares with. Needs npm.
.tools/peer/.synced: bench/package.json
	mkdir -p .tools/peer
	cp bench/package.json .tools/peer/
	npm install --prefix .tools/peer --no-audit --no-fund --no-package-lock --ignore-scripts
	touch $@

.tools/semantic/.synced: semantic.lock | .venv/.synced
	rm -rf .tools/semantic
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode --no-deps \
		--requirement semantic.lock --target .tools/semantic
	touch $@

.tools/toolchains/.synced: $(wildcard tests/toolchains/*) | $(UV)
	rm -rf $(@D)
	$(PYTHON) -m venv --without-pip $(@D)
	$(UV) pip install --quiet --python $(@D)/bin/python --compile-bytecode \
		--requirement tests/toolchains/programs.txt
	.tools/uv/bin/python -m pip download --quiet --no-deps --dest $(@D)/wheels \
		--requirement tests/toolchains/wheels.txt
	cp tests/toolchains/package.json $(@D)/
	npm install --prefix $(@D) --no-audit --no-fund --no-package-lock
	touch $@

# Poetry's project is published without its lock file, which takes a while to make.
.tools/projects/.synced: $(wildcard tests/real_projects/*.txt) .tools/toolchains/.synced
	rm -rf $(@D)
	.tools/uv/bin/python -m pip download --quiet --no-deps --dest $(@D) \
		--no-binary cleo,iniconfig,itsdangerous --requirement tests/real_projects/sdists.txt
	npm pack --silent --pack-destination $(@D) $$(cat tests/real_projects/tarballs.txt)
	cd $(@D) && for archive in *gz; do \
		mkdir $${archive%-*} && tar -xzf $$archive -C $${archive%-*} --strip-components 1 || exit; done
	POETRY_CACHE_DIR=$(CURDIR)/$(@D)/caches/poetry POETRY_KEYRING_ENABLED=false \
		.tools/toolchains/bin/poetry lock --quiet --project $(@D)/cleo
	touch $@
