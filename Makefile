# Tools that `make setup` installs for this checkout go to .tools/bin.
export PATH := $(PATH):$(CURDIR)/.tools/bin
export CGO_ENABLED := 0

.PHONY: build test setup lint cross

build:
	go build -o spvgen ./cmd/spvgen

# With CI set, a test that lacks a device or a judge fails instead of skipping.
test: lint cross
	go test -timeout 20m ./...

setup:
	scripts/setup

lint: setup
	scripts/lint

# Only the Vulkan backend has code that depends on the system.
cross:
	GOOS=darwin GOARCH=arm64 go build ./driver/vulkan/internal/vk
	GOOS=windows GOARCH=amd64 go build ./driver/vulkan/internal/vk
