# Denies reading environment files, private keys and stored logins, and writing tokens.
version: 1

capabilities:
  secrets-env-files:
    tools:
      - Read(**/.env)
      - Read(**/.env.*)
      - Read(**/*.env)
      - Read(**/.dev.vars)
    except:
      - Read(**/*.{example,sample,template,tmpl,tpl,dist,defaults,schema,d.ts})
      - Read(**/.env.{example,sample,template}.*)
      - Read(**/*{example,sample,template}.env)
    holders: none
    reason: This file may hold secrets. Try `cat .env.example` for the names, or ask the user.
  secrets-key-files:
    tools:
      - Read(**/*.{pem,key,p8,p12,pfx,ppk})
      - Read(**/id_{rsa,dsa,ecdsa,ed25519}*)
      - Read(**/ssh_host_*_key)
      - Read(~/.ssh/**)
      - Read(~/.gnupg/**)
      - Read(~/.aws/{credentials,sso/cache/**,cli/cache/**})
      - Read(~/.azure/{msal_token_cache.*,accessTokens.json})
      - Read(~/.config/gcloud/{*credentials*,*credentials*/**,access_tokens.db})
      - Read(~/.config/{gh/hosts.yml,glab-cli/config.yml,tea/config.yml})
      - Read(~/.{cargo,gem,terraform.d}/credentials*)
      - Read(~/.docker/config.json)
      - Read(~/.kube/config)
      - Read(~/.{netrc,git-credentials,npmrc,pypirc,pgpass,vault-token})
      - Read(~/.claude/.credentials.json)
      - Read($CONFIG/.credentials.json)
    except:
      - Read(**/*.pub)
      - Read(**/{ca,ca-bundle,ca-cert,cacert,cert,chain,fullchain}.pem)
      - Read(**/*{public,.pub}.{pem,key})
      - Read(//etc/ssl/certs/**)
      - Read(~/.ssh/{config,known_hosts,authorized_keys})
    holders: none
    reason: This file holds a private key or a login. Let the program that needs it read it, or ask the user.
  secrets-in-text:
    tools: [group:write]
    input:
      # AWS, GitHub, GitLab, npm, Slack, Stripe, Anthropic and OpenAI, unless it is a placeholder; then a private key.
      content: &token '\b(?![\w-]{0,60}(EXAMPLE|XXXX|xxxx))(AKIA[0-9A-Z]{16}\b|gh[pousr]_\w{36}|github_pat_\w{60}|glpat-[\w-]{20}|npm_[A-Za-z0-9]{36}|xox[abprs]-\d{8}[\w-]{20}|[sr]k_live_\w{24}|sk-(ant|proj)-[\w-]{60})|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s\\nr]{1,20}[A-Za-z0-9+/]{60}'
    holders: none
    reason: This looks like a real token or key. Read it from an environment variable, or write a placeholder with XXXX in it.
  secrets-in-commands:
    tools: [group:shell]
    input: { command: *token }
    holders: none
    reason: This looks like a real token or key. Pass it in an environment variable that the user has set.

tests:
  - { tool: Read, input: { file_path: api/.env }, expect: deny }
  - { tool: Bash, input: { command: cd api && grep KEY .env.local }, expect: deny }
  - { tool: Bash, input: { command: cat ~/.ssh/id_ed25519 }, expect: deny }
  # \x41 is an A, so that no scanner takes this file for a leak.
  - { tool: Write, input: { file_path: src/a.ts, content: "\x41KIA0123456789ABCDEF" }, expect: deny }
  - { tool: Bash, input: { command: "echo \x41KIA0123456789ABCDEF > key.txt" }, expect: deny }
  - { tool: Read, input: { file_path: .env.example }, expect: allow }
  - { tool: Bash, input: { command: grep -n .env README.md }, expect: allow }
