# Tools that `make setup` installs for this checkout go to .tools.
export PATH := $(CURDIR)/.tools/python/bin:$(PATH):$(CURDIR)/.tools/bin
export CGO_ENABLED := 0

.PHONY: api dist build test setup lint cross opengl race processors soak bench bench-models test-models

build:
	go build -o spvgen ./cmd/spvgen

# With CI set, a test that lacks a device or a judge fails instead of skipping.
test: lint cross opengl race processors
	go test -timeout 20m ./...
	python3 -m unittest bench.harness.test_harness bench.models.test_models bench.peers.test_peers
	cd python && python3 -m unittest tests.test_without_torch

# lavapipe's arithmetic depends on the processor. These settings give it the code paths of narrower and older ones.
processors: setup
	for setting in LP_NATIVE_VECTOR_WIDTH=128 GALLIUM_OVERRIDE_CPU_CAPS=avx; do \
		env $$setting go test -count 1 ./scf2spirv -run '(Integers|Float|Casts|Fused|MathFunctions)/^lavapipe' && \
		env $$setting go test -count 1 . -run 'TestConformance/numeric/./^lavapipe$$' || exit; \
	done

# The race detector needs cgo.
race soak: export CGO_ENABLED := 1
race: setup
	go test -race ./driver -run 'Concurrent|SharedQueue|Leaks'

# Looks for leaks over 100,000 calls and 1,000 cycles of open, compile and close, on each device.
soak: setup
	go test -v -timeout 1h ./driver -run Leaks -soak
	go test -race -v -timeout 1h ./driver -run Leaks -soak

# The only code that needs cgo and the build tag.
opengl: export CGO_ENABLED := 1
opengl: setup
	go vet -tags opengl ./driver ./driver/opengl ./driver/internal/gldevice
	golangci-lint run --build-tags opengl ./driver ./driver/opengl ./driver/internal/gldevice
	go test -tags opengl ./driver/internal/gldevice

# Whole models need PyTorch and IREE, which take some gigabytes. MODELS_ENV may name a virtual environment that has them.
MODELS_ENV ?= $(CURDIR)/.tools/models

# ARGS chooses parts, devices and workloads: see bench/README.md.
bench: build $(if $(filter peers,$(ARGS)),$(MODELS_ENV)/bin/spvgen-export)
	@scripts/setup bench
	@python3 -m bench.harness --models-env $(MODELS_ENV) $(ARGS)

bench-models: build $(MODELS_ENV)/bin/spvgen-export
	@scripts/setup bench
	@$(MODELS_ENV)/bin/python -m bench.models $(ARGS)

test-models: build $(MODELS_ENV)/bin/spvgen-export
	cd python && $(MODELS_ENV)/bin/python -m unittest tests.test_export

$(MODELS_ENV)/bin/spvgen-export:
	python3 -m venv $(MODELS_ENV)
	$(MODELS_ENV)/bin/pip install -q iree-base-compiler==3.14.0 iree-base-runtime==3.14.0 -e python

setup:
	scripts/setup

lint: setup
	scripts/lint

# Only the Vulkan backend has code that depends on the system.
cross:
	GOOS=darwin GOARCH=arm64 go build ./driver/internal/vk
	GOOS=windows GOARCH=amd64 go build ./driver/internal/vk

# Adds the manual's new Go names, commands, flags and passes to api.txt. It refuses a removal or a change unless BREAK=1.
api:
	go test ./cmd/spvgen -run '^TestAPI$$' -count 1 -update-api $(if $(BREAK),-break-api)

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
SYSTEMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

# Archives and their checksums, in dist/.
dist:
	go run ./internal/tools/dist -version $(VERSION) $(SYSTEMS)
