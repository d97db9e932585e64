name: Butai review
description: Tells a pull request's changes to Unity assets in a comment, with a page of pictures as an artifact

inputs:
  project:
    description: The project's folder in the repository
    default: .
  revisions:
    description: What is compared, as `butai diff` takes it. By default, the trial merge with its target
    default: HEAD^1 HEAD
  pictures:
    description: Whether the page has pictures. On Linux, a driver that needs no GPU is installed for them
    default: "true"
  command:
    description: An installed `butai`. By default, the one that this action comes with is built and cached
    default: ""
  name:
    description: The artifact's name, which also tells apart the comments of several projects
    default: butai-review
  token:
    description: A token that may write to pull requests
    default: ${{ github.token }}

outputs:
  comment:
    description: The path of the Markdown report
    value: ${{ runner.temp }}/${{ inputs.name }}/comment.md
  page-url:
    description: Where the page can be downloaded
    value: ${{ steps.page.outputs.artifact-url }}

runs:
  using: composite
  steps:
    - id: sources
      if: inputs.command == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/install" --key >> "$GITHUB_OUTPUT"'
    - id: cache
      if: inputs.command == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/butai-command
        key: butai-${{ runner.os }}-${{ runner.arch }}-${{ steps.sources.outputs.key }}
    - if: inputs.command == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/install" "$RUNNER_TEMP/butai-command"'
    - if: inputs.pictures == 'true' && runner.os == 'Linux'
      shell: bash
      continue-on-error: true
      run: |
        sudo apt-get update -qq
        sudo apt-get install -qq --yes --no-install-recommends mesa-vulkan-drivers libvulkan1 fontconfig fonts-vlgothic
    - shell: bash
      env:
        BUTAI: ${{ inputs.command || format('{0}/butai-command/bin/butai', runner.temp) }}
        PROJECT: ${{ inputs.project }}
        REVISIONS: ${{ inputs.revisions }}
        PICTURES: ${{ inputs.pictures }}
        REPORTS: ${{ runner.temp }}/${{ inputs.name }}
      run: '"$GITHUB_ACTION_PATH/report"'
    - id: page
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ runner.temp }}/${{ inputs.name }}/review.html
        overwrite: true
    - shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        NAME: ${{ inputs.name }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        PAGE_URL: ${{ steps.page.outputs.artifact-url }}
        REPORTS: ${{ runner.temp }}/${{ inputs.name }}
      run: '"$GITHUB_ACTION_PATH/post"'
