version: 2
updates:
  - package-ecosystem: npm
    directory: /
    schedule: { interval: weekly }
    cooldown: { default-days: 7 }
    groups:
      minor: { update-types: [minor, patch] }
    # Their next major versions do not run on Node 20.
    ignore:
      - { dependency-name: undici, update-types: ["version-update:semver-major"] }
      - { dependency-name: vitest, update-types: ["version-update:semver-major"] }
      - { dependency-name: "@types/node", update-types: ["version-update:semver-major"] }
  - package-ecosystem: github-actions
    directory: /
    schedule: { interval: monthly }
  - package-ecosystem: docker
    directory: /
    schedule: { interval: monthly }
