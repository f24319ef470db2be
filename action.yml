name: evalpress
description: Evaluate a deploy, gate it, record the run and publish the report.

inputs:
  command:
    description: "`ci` evaluates a deploy. `publish` builds the site from the history, and publishes it."
    default: ci
  deploys:
    description: Who tells where each commit is deployed, `github` (as Vercel does) or `netlify`.
  environment:
    description: A part of the name of the chat's environment, if GitHub knows of several.
  url:
    description: The chat's address, in place of `deploys`.
  results:
    description: Another tool's result file or folder, to ingest in place of asking.
  suites:
    description: The suites to ask, with spaces between them. By default, all.
  host:
    description: Where the report is published, `github-pages` or `netlify`.
  out:
    description: The folder in which the report is built.
    default: public
  site:
    description: The folder that is published, if `out` is only a part of it.
  folder:
    description: The project's folder. The other paths are relative to it.
    default: .
  requirements:
    description: A file that says where pip gets evalpress. By default, it is this action's own copy.
  python-version:
    description: Empty to keep the Python that an earlier step has set up.
    default: "3.11"
  token:
    description: For the pull request's comment, the deployments and Pages.
    default: ${{ github.token }}

outputs:
  publish:
    description: "`true` once the main branch's site is ready to publish, even if the gate failed."
    value: ${{ steps.ci.outputs.publish }}
  url:
    description: Where the report was published.
    value: ${{ steps.publish.outputs.url }}

runs:
  using: composite
  steps:
    - if: inputs.python-version != ''
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}

    - name: Install evalpress
      id: install
      shell: bash
      working-directory: ${{ inputs.folder }}
      env:
        REQUIREMENTS: ${{ inputs.requirements }}
        OUT: ${{ inputs.out }}
      run: |
        if [ -n "$REQUIREMENTS" ]; then
          python -m pip install --quiet -r "$REQUIREMENTS"
        else
          python -m pip install --quiet "$GITHUB_ACTION_PATH"
        fi
        # The actions below refuse a path that has . or .. in it.
        out=$(python -c 'import os; print(os.path.abspath(os.environ["OUT"]))')
        printf 'out=%s\ncache=%s\n' "$out" "$PWD/.evalpress-cache" >> "$GITHUB_OUTPUT"

    # Not the journals, whose answers are not masked: a fork's job can read these caches.
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: |
          ${{ steps.install.outputs.out }}
          ${{ steps.install.outputs.cache }}/builds
          ${{ steps.install.outputs.cache }}/runs
          ${{ steps.install.outputs.cache }}/templates
          ${{ steps.install.outputs.cache }}/judge
          ${{ steps.install.outputs.cache }}/bertscore
        key: evalpress-${{ inputs.folder }}-${{ github.run_id }}-${{ github.run_attempt }}-${{ inputs.command }}
        restore-keys: evalpress-${{ inputs.folder }}-

    - name: Evaluate the deploy
      id: ci
      if: inputs.command != 'publish'
      shell: bash
      working-directory: ${{ inputs.folder }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        EVALPRESS_CI_DEPLOYS: ${{ inputs.deploys }}
        EVALPRESS_CI_ENVIRONMENT: ${{ inputs.environment }}
        EVALPRESS_CI_URL: ${{ inputs.url }}
        EVALPRESS_CI_RESULTS: ${{ inputs.results }}
        EVALPRESS_CI_SUITES: ${{ inputs.suites }}
        EVALPRESS_CI_HOST: ${{ inputs.host }}
        EVALPRESS_CI_OUT: ${{ inputs.out }}
        EVALPRESS_CI_SITE: ${{ inputs.site }}
      run: evalpress ci

    - if: ${{ !cancelled() && steps.ci.outputs.preview == 'true' }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ steps.ci.outputs.artifact }}
        path: ${{ steps.install.outputs.out }}
        retention-days: 14
        overwrite: true

    - name: Build the site
      id: publish
      if: inputs.command == 'publish'
      shell: bash
      working-directory: ${{ inputs.folder }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        EVALPRESS_CI_HOST: ${{ inputs.host }}
        EVALPRESS_CI_OUT: ${{ inputs.out }}
        EVALPRESS_CI_SITE: ${{ inputs.site }}
      run: evalpress publish

    - id: upload
      if: inputs.command == 'publish' && inputs.host == 'github-pages'
      uses: actions/upload-pages-artifact@v5
      with:
        name: github-pages-${{ github.run_attempt }}
        path: ${{ steps.publish.outputs.folder }}

    # Not actions/deploy-pages, which can only publish under the commit that started the workflow.
    - name: Publish on Pages
      if: inputs.command == 'publish' && inputs.host == 'github-pages'
      shell: bash
      working-directory: ${{ inputs.folder }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        ARTIFACT: ${{ steps.upload.outputs.artifact_id }}
      run: evalpress publish --host github-pages --artifact "$ARTIFACT"

    - if: ${{ !cancelled() && steps.cache.outcome == 'success' }}
      uses: actions/cache/save@v5
      with:
        path: |
          ${{ steps.install.outputs.out }}
          ${{ steps.install.outputs.cache }}/builds
          ${{ steps.install.outputs.cache }}/runs
          ${{ steps.install.outputs.cache }}/templates
          ${{ steps.install.outputs.cache }}/judge
          ${{ steps.install.outputs.cache }}/bertscore
        key: ${{ steps.cache.outputs.cache-primary-key }}
