GOLANGCI_LINT_VERSION := v2.16.0
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
SHA256 := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

export CGO_ENABLED := 0

# The labs compile copies of this tree. With this flag, they all share one build cache.
export GOFLAGS += -trimpath

# Property tests draw the same cases each time. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

.PHONY: demo test labs bench lint sweep portability dist

# Run one fault scenario and a small scaling experiment, and write a report.
demo:
	go run ./cmd/tabletop demo

# Run every test. It needs only Go.
test:
	go test ./...

# Check the course: the reference scores 100%, a hand-out 0%, and each wrong solution loses points.
labs:
	go test -tags labs -timeout 20m ./scenarios/labs

# Run every benchmark, one package at a time. A long one runs once.
bench:
	go test -p 1 -run '^$$' -bench . -benchtime 100ms -timeout 1h ./...

# Run go vet, the determinism analyzer, and golangci-lint with the import rules.
lint:
	go vet -tags labs ./...
	go run ./sim/determinism/cmd/determinism ./...
	$(GOLANGCI_LINT) run ./...

# Search for bugs: every seed of chaos must pass.
SEEDS ?= 1..1000
sweep:
	go run ./cmd/tabletop sweep chaos --seeds $(SEEDS)

# Require the same fingerprints on amd64 and arm64. It needs Linux and qemu-user.
portability:
	.ci/fingerprints 20

# Build a binary for each platform in dist/, with checksums.
dist:
	rm -f dist/tabletop-* dist/SHA256SUMS
	for platform in $(PLATFORMS); do \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		go build -trimpath -ldflags=-s -o dist/tabletop-$$GOOS-$$GOARCH$$(go env GOEXE) ./cmd/tabletop || exit; \
	done
	cd dist && $(SHA256) tabletop-* > SHA256SUMS
