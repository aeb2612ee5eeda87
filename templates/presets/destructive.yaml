# Asks before git or rm destroys work.
version: 1

capabilities:
  destructive-push:
    tools:
      - Bash(git push * --force *)
      - Bash(git push * -f *)
      - Bash(git push * +* *)
      - Bash(git push * --mirror *)
    except:
      - Bash(git push * --dry-run *)
      - Bash(git push * -n *)
    holders: none
    effect: ask
    reason: This can overwrite other people's commits. `git push --force-with-lease` checks for those first.
  destructive-git:
    tools:
      - Bash(git reset * --hard *)
      - Bash(git reset * --merge *)
      - Bash(git clean *) and Edit(//**) # not with --dry-run
      - Bash(git checkout * -f *)
      - Bash(git checkout * --force *)
      - Bash(git switch * -f *)
      - Bash(git switch * --force *)
      - Bash(git switch * --discard-changes *)
      - Bash(git worktree remove * -f *)
      - Bash(git worktree remove * --force *)
      - Bash(git rm * -f *) and Edit(//**)
      - Bash(git rm * --force *) and Edit(//**)
      - Bash(git submodule deinit * -f *)
      - Bash(git submodule deinit * --force *)
      - Bash(git submodule foreach * --hard *)
      - Bash(git submodule foreach * git clean *)
      - Bash(git submodule foreach * "*reset*--hard*")
      - Bash(git submodule foreach * "*git clean*")
    holders: none
    effect: ask
    reason: This throws away changes that are not committed. `git stash push --include-untracked` sets them aside instead.
  destructive-restore:
    tools:
      - Bash(git checkout *) and Edit(//**) # with a file, not a branch
      - Bash(git restore *) and Edit(//**) # not with --staged alone
      - Bash(git checkout * --pathspec-from-file* *)
      - Bash(git restore * --pathspec-from-file* *)
    except: # these settle a conflict
      - Bash(git * --ours *)
      - Bash(git * --theirs *)
    holders: none
    effect: ask
    reason: This throws away the changes in these files. `git stash push -- src/a.ts` sets them aside instead.
  destructive-history:
    tools:
      - Bash(git branch * -D *)
      - Bash(git branch * -df *)
      - Bash(git branch * -d * --force *)
      - Bash(git branch * --force * -d *)
      - Bash(git branch * --delete * -f *)
      - Bash(git branch * -f * --delete *)
      - Bash(git branch * --delete * --force *)
      - Bash(git branch * --force * --delete *)
      - Bash(git update-ref * -d *)
      - Bash(git stash drop *)
      - Bash(git stash clear *)
      - Bash(git reflog expire * --expire* *)
      - Bash(git gc * --prune=now *)
      - Bash(git gc * --prune=all *)
      - Bash(git filter-branch *)
      - Bash(git filter-repo *)
    except:
      - Bash(git * --help)
      - Bash(git reflog * --dry-run *)
      - Bash(git filter-repo --analyze *)
    holders: none
    effect: ask
    reason: This drops commits that may exist nowhere else. `git branch -d topic` deletes a branch only if it is merged.

  # A folder that is known only when the line runs, as in `rm -r "$dir"`, may be anywhere.
  destructive-rm:
    tools:
      - Bash(rm * -r *) and Edit(//**)
      - Bash(rm * -R *) and Edit(//**)
      - Bash(rm * --recursive *) and Edit(//**)
      - Bash(find * -delete *) and Edit(//**)
    except:
      - Edit(**)
      - Edit(~/**) # see the next entry
      - Edit(//tmp/**)
      - Edit(//var/{tmp,folders}/**)
      - Edit(//private/{tmp,var/tmp,var/folders}/**) # the same on macOS
    holders: none
    effect: ask
    reason: This may remove a folder outside the project. One inside it, as in `rm -rf build`, or in /tmp needs no approval.
  destructive-rm-home: # on its own, since the home folder may itself be in /tmp
    tools:
      - Bash(rm * -r *) and Edit(~/**)
      - Bash(rm * -R *) and Edit(~/**)
      - Bash(rm * --recursive *) and Edit(~/**)
      - Bash(find * -delete *) and Edit(~/**)
    except:
      - Edit(**)
    holders: none
    effect: ask
    reason: This removes a folder of the user's outside the project.
  destructive-rm-checkout:
    tools:
      - Bash(rm * -r *) and Edit(./{.git,.git/**,\*})
      - Bash(rm * -R *) and Edit(./{.git,.git/**,\*})
      - Bash(rm * --recursive *) and Edit(./{.git,.git/**,\*})
      - Bash(find * -delete *) and Edit(./.git/**)
    except:
      - Edit(./.git/**/*.lock) # left by a git that crashed
    holders: none
    effect: ask
    reason: This removes the whole checkout or its history. Name what should go, as in `rm -rf build`.
  destructive-find:
    tools:
      - Bash(find * -delete *) and Edit(//**)
      - Bash(find * rm -*r* *)
      - Bash(find * rm -*R* *)
      - Bash(find * -exec* rm *)
    except:
      - Bash(find * -*name *)
      - Bash(find * -*path *)
      - Bash(find * -*regex *)
      - Bash(find * -empty *)
      - Bash(find /tmp/* *)
      - Edit(./*/**/*) # -delete in one folder of the project, like `rm -r build`
      - Bash(rm *) # what an excepted find starts
    holders: none
    effect: ask
    reason: This removes everything that find meets. Select by name, as in `find . -name '*.pyc' -delete`.
  destructive-inline-code:
    tools:
      - Bash(python* -c "*rm -rf*" *)
      - Bash(python* -c *rmtree* *)
      - Bash(node -*e* "*rm -rf*" *)
      - Bash(node -*e* *rmSync*recursive* *)
      - Bash(perl -e "*rm -rf*" *)
      - Bash(ruby -e "*rm -rf*" *)
    holders: none
    effect: ask
    reason: This code may remove any folder. Use rm itself, as in `rm -rf build`, so that the folder can be seen.

tests:
  - { tool: Bash, input: { command: git push -uf origin 42-login }, expect: ask }
  - { tool: Bash, input: { command: git fetch && git reset --hard origin/main }, expect: ask }
  - { tool: Bash, input: { command: git checkout HEAD src/a.ts }, expect: ask }
  - { tool: Bash, input: { command: git stash drop }, expect: ask }
  - { tool: Bash, input: { command: rm -rf /srv/data }, expect: ask }
  - { tool: Bash, input: { command: cd ~ && rm -rf Documents }, expect: ask }
  - { tool: Bash, input: { command: rm -rf .git }, expect: ask }
  - { tool: Bash, input: { command: git restore --staged src/a.ts }, expect: allow }
  - { tool: Bash, input: { command: rm -rf node_modules /tmp/build }, expect: allow }
