# Tools that `make setup` installs for this checkout go to .tools.
export PATH := $(CURDIR)/.tools/python/bin:$(PATH):$(CURDIR)/.tools/bin
export CGO_ENABLED := 0

.PHONY: build test setup lint cross opengl bench

build:
	go build -o spvgen ./cmd/spvgen

# With CI set, a test that lacks a device or a judge fails instead of skipping.
test: lint cross opengl
	go test -timeout 20m ./...
	python3 -m unittest bench.harness.test_harness

# The only code that needs cgo and the build tag.
opengl: export CGO_ENABLED := 1
opengl: setup
	go vet -tags opengl ./driver/auto ./driver/opengl
	golangci-lint run --build-tags opengl ./driver/auto ./driver/opengl
	go test -tags opengl ./driver/opengl

# ARGS chooses parts, devices and workloads: see bench/README.md.
bench: build
	@scripts/setup bench
	@python3 -m bench.harness $(ARGS)

setup:
	scripts/setup

lint: setup
	scripts/lint

# Only the Vulkan backend has code that depends on the system.
cross:
	GOOS=darwin GOARCH=arm64 go build ./driver/vulkan/internal/vk
	GOOS=windows GOARCH=amd64 go build ./driver/vulkan/internal/vk
