name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: python:3.13-bookworm # Root on Debian, so that Blender and Godot can be set up.
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0 } # A test builds release 1, and updates it.
      - run: git config --global --add safe.directory "$PWD" # The container's user differs.
      - run: .ci/run
        env: # No release from a run that skipped the real window.
          FIELDWALK_REQUIRE_WINDOW: ${{ startsWith(github.ref, 'refs/tags/') }}
      - run: ./run build
      - uses: actions/upload-artifact@v4
        with: { name: dist, path: dist/ }
      - uses: actions/upload-artifact@v4
        if: always()
        with: { name: screenshots, path: out/screenshots/, if-no-files-found: ignore }

  newest-blender:
    runs-on: ubuntu-latest
    container: python:3.13-bookworm
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: FIELDWALK_BPY=newest ./run test

  windows:
    runs-on: windows-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.13" }
      - run: python -m pip install -c constraints.txt -e ".[test]" hatchling
      - run: npm install --no-package-lock
        working-directory: tests/node
      - run: python -m pytest -q -m platform
      - run: python -m fieldwalk demo --no-render
      - run: python -m tools.build

  macos:
    runs-on: macos-latest # Apple silicon: bpy has no wheel for Intel Macs.
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.13" }
      - run: ./run test -q -m platform
      - run: ./run demo --no-render

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [check, windows, macos]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { name: dist, path: dist/ }
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
