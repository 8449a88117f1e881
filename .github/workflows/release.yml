# Builds each download, installs and launches it, and on a version tag drafts a release.
# docs/install.md lists the repository's variables and secrets.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The app needs a C library no older than that of the machine that built it.
          - { os: ubuntu-22.04, variant: cpu, index: TORCH_CPU_INDEX }
          - { os: ubuntu-22.04, variant: cuda, index: TORCH_CUDA_INDEX }
          - { os: windows-2022, variant: cpu, index: TORCH_CPU_INDEX }
          - { os: windows-2022, variant: cuda, index: TORCH_CUDA_INDEX }
          - { os: macos-15, variant: cpu, index: TORCH_CPU_INDEX }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    env:
      VARIANT: ${{ matrix.variant }}
      SIGNS_WINDOWS: ${{ secrets.WINDOWS_CERTIFICATE != '' }}
      SIGNS_MACOS: ${{ secrets.MACOS_CERTIFICATE != '' }}
      NOTARISES: ${{ secrets.APPLE_ID != '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - name: Prepare Linux
        if: runner.os == 'Linux'
        run: |
          # The CUDA variant needs the room.
          sudo rm -rf /usr/local/lib/android /usr/share/dotnet
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends xvfb openbox xdotool

      - name: Import the Windows certificate
        if: runner.os == 'Windows' && env.SIGNS_WINDOWS == 'true'
        shell: pwsh
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        run: |
          $file = Join-Path $env:RUNNER_TEMP certificate.pfx
          [IO.File]::WriteAllBytes($file, [Convert]::FromBase64String($env:CERTIFICATE))
          $password = ConvertTo-SecureString $env:PASSWORD -AsPlainText -Force
          $own = Import-PfxCertificate $file Cert:\CurrentUser\My -Password $password | Where-Object HasPrivateKey
          Remove-Item $file
          Add-Content $env:GITHUB_ENV "PAGELENS_SIGNING_IDENTITY=$($own.Thumbprint)"
          $tool = Get-Item "${env:ProgramFiles(x86)}\Windows Kits\10\bin\*\x64\signtool.exe" | Select-Object -Last 1
          Add-Content $env:GITHUB_PATH $tool.DirectoryName

      - name: Import the macOS certificate
        if: runner.os == 'macOS' && env.SIGNS_MACOS == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
        run: |
          keychain="$RUNNER_TEMP/signing.keychain-db" file="$RUNNER_TEMP/certificate.p12"
          key=$(openssl rand -hex 16)
          base64 --decode <<< "$CERTIFICATE" > "$file"
          security create-keychain -p "$key" "$keychain"
          security set-keychain-settings -u -t 7200 "$keychain"
          security unlock-keychain -p "$key" "$keychain"
          security import "$file" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          rm "$file"
          security set-key-partition-list -S apple-tool:,apple: -k "$key" "$keychain" > /dev/null
          security list-keychains -d user -s "$keychain"
          identity=$(security find-identity -v -p codesigning "$keychain" | awk '/Developer ID/ { print $2; exit }')
          echo "PAGELENS_SIGNING_IDENTITY=${identity:?The certificate is no Developer ID}" >> "$GITHUB_ENV"

      - name: Build
        env:
          INDEX: ${{ vars[matrix.index] }}
          PIP_NO_CACHE_DIR: "1"
        run: python packaging/build.py --variant "$VARIANT" ${INDEX:+--torch-index "$INDEX"}

      - name: Notarise
        if: runner.os == 'macOS' && env.SIGNS_MACOS == 'true' && env.NOTARISES == 'true'
        env:
          APPLE_ID: ${{ secrets.APPLE_ID }}
          TEAM: ${{ secrets.APPLE_TEAM_ID }}
          PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: |
          xcrun notarytool submit dist/*.dmg --apple-id "$APPLE_ID" --team-id "$TEAM" --password "$PASSWORD" --wait
          # This fails unless Apple has accepted it.
          xcrun stapler staple dist/*.dmg

      - name: Install the download and try it on Linux
        if: runner.os == 'Linux'
        run: |
          tar --extract --file dist/*.tar.gz --directory "$RUNNER_TEMP"
          app="$RUNNER_TEMP/Pagelens"
          "$app/pagelens" models download
          "build/$VARIANT/environment/bin/python" packaging/acceptance --app "$app"

      - name: Install the download and try it on Windows
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          $app = Join-Path $env:RUNNER_TEMP Pagelens
          Start-Process (Get-Item dist\*.exe).FullName -Wait -ArgumentList "/VERYSILENT /SUPPRESSMSGBOXES /CURRENTUSER /DIR=`"$app`""
          & "$app\pagelens.com" models download
          & "build\$env:VARIANT\environment\Scripts\python.exe" packaging\acceptance --app $app --only start commands

      - name: Install the download and try it on macOS
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg -nobrowse -mountpoint "$RUNNER_TEMP/image"
          app="$RUNNER_TEMP/image/Pagelens.app"
          codesign --verify --deep --strict "$app"
          "$app/Contents/MacOS/pagelens" models download
          "build/$VARIANT/environment/bin/python" packaging/acceptance --app "$app" --only start commands

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: acceptance-${{ matrix.os }}-${{ matrix.variant }}
          path: dist/acceptance
      - uses: actions/upload-artifact@v4
        with:
          name: download-${{ matrix.os }}-${{ matrix.variant }}
          path: dist/Pagelens-*
          compression-level: 0
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: download-*
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum Pagelens-* > SHA256SUMS
          # GitHub takes no file of 2 GiB or more.
          for file in Pagelens-*; do
            if [ "$(stat --format=%s "$file")" -ge $((2 << 30)) ]; then
              split --bytes=2000M --numeric-suffixes=1 --suffix-length=1 "$file" "$file.part"
              rm "$file"
            fi
          done
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes Pagelens-* SHA256SUMS
