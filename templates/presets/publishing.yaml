# Asks before a package, an image or a release is published or withdrawn.
version: 1

capabilities:
  publishing-release:
    tools:
      # JavaScript
      - Bash(npm publish *)
      - Bash(npm unpublish *)
      - Bash(pnpm publish *)
      - Bash(pnpm unpublish *)
      - Bash(pnpm changeset publish *)
      - Bash(yarn publish *)
      - Bash(yarn * npm publish *)
      - Bash(bun publish *)
      - Bash(deno publish *)
      - Bash(jsr publish *)
      - Bash(changeset publish *)
      - Bash(lerna publish *)
      - Bash(semantic-release *)
      - Bash(vsce publish *)
      # Python
      - Bash(twine upload *)
      - Bash(python* -m twine upload *)
      - Bash(uv publish *)
      - Bash(poetry publish *)
      - Bash(hatch publish *)
      - Bash(pdm publish *)
      - Bash(flit publish *)
      # Other languages
      - Bash(cargo publish *)
      - Bash(cargo yank *)
      - Bash(gem push *)
      - Bash(gem yank *)
      - Bash(dotnet nuget push *)
      - Bash(mvn * deploy *)
      - Bash(mvnw * deploy *)
      - Bash(gradle * publish *)
      - Bash(gradlew * publish *)
      - Bash(goreleaser release *)
      # Images and charts
      - Bash(docker push *)
      - Bash(docker image push *)
      - Bash(docker compose push *)
      - Bash(docker * --push *)
      - Bash(podman push *)
      - Bash(helm push *)
      # Releases on a forge
      - Bash(gh release create *)
      - Bash(gh release upload *)
      - Bash(gh release edit *)
      - Bash(gh release delete* *)
      - Bash(glab release create *)
      - Bash(glab release upload *)
      - Bash(glab release delete *)
      - Bash(tea release* create *)
    except:
      - Bash(* --dry-run *)
      - Bash(* --help *)
      - Bash(goreleaser * --snapshot *)
    holders: none
    effect: ask
    reason: A release cannot be taken back. A dry run, such as `npm publish --dry-run`, needs no approval.

tests:
  - { tool: Bash, input: { command: npm test && npm -w api publish }, expect: ask }
  - { tool: Bash, input: { command: uvx twine upload dist/* }, expect: ask }
  - { tool: Bash, input: { command: gh release create v1.2.0 }, expect: ask }
  - { tool: Bash, input: { command: npm publish --dry-run }, expect: allow }
  - { tool: Bash, input: { command: gh release list }, expect: allow }
