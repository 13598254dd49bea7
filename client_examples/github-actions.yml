# Copy to .github/workflows/prgate.yml, and put your repository and commit in the install step.
# The job never checks out or runs the pull request's code, and its token can only read.
name: prgate

on: pull_request

permissions:
  contents: read
  pull-requests: read
  issues: read
  checks: read
  statuses: read

concurrency:
  group: prgate-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 35
    steps:
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      # prgate is not on PyPI: a package of that name there is someone else's.
      - name: Install prgate
        run: pip install "git+https://github.com/YOUR-ORG/prgate@COMMIT"

      # Pull requests from forks get no secrets, so only the rules run and the verdict is at best HOLD: the job fails,
      # and a person must look. To let HOLD pass, use --fail-on request-changes.
      - name: Review
        env:
          GITHUB_TOKEN: ${{ github.token }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          PR: ${{ github.repository }}#${{ github.event.pull_request.number }}
        run: prgate review "$PR" --max-cost-usd 1 --fail-on hold >> "$GITHUB_STEP_SUMMARY"
