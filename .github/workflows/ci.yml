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
      - run: .ci/run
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

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: check
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { name: dist, path: dist/ }
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
