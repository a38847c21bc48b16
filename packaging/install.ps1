# Installs a release of lodemap into LODEMAP_INSTALL_DIR, or else ~\.local\bin, and changes nothing else.

function Install-Lodemap([string]$Release, [string]$Folder) {
    $ErrorActionPreference = 'Stop'
    # The progress bar makes a download many times slower in Windows PowerShell.
    $ProgressPreference = 'SilentlyContinue'
    # Windows on Arm runs this binary too.
    [string]$archive = 'lodemap-x86_64-pc-windows-msvc.tar.gz'
    [string]$scratch = Join-Path $Folder ".lodemap-$([guid]::NewGuid())"
    [System.IO.Directory]::CreateDirectory($scratch) | Out-Null
    Push-Location -LiteralPath $scratch
    try {
        foreach ($file in $archive, "$archive.sha256") {
            Invoke-WebRequest -UseBasicParsing -Uri "$Release/$file" -OutFile $file
        }
        [string]$expected = (Get-Content -Raw "$archive.sha256").Split(' ')[0]
        if ((Get-FileHash -Algorithm SHA256 $archive).Hash -ne $expected) {
            throw "$archive does not match its checksum, so nothing was installed"
        }
        tar -xzf $archive lodemap.exe
        if ($LASTEXITCODE -ne 0) { throw "cannot unpack $archive" }

        # Windows lets a running program be renamed, but not replaced.
        [string]$program = Join-Path $Folder 'lodemap.exe'
        if (Test-Path -LiteralPath $program) {
            Move-Item -LiteralPath $program -Destination "$program.old" -Force
        }
        Move-Item -LiteralPath 'lodemap.exe' -Destination $program
        Remove-Item -LiteralPath "$program.old" -ErrorAction SilentlyContinue
    }
    finally {
        Pop-Location
        Remove-Item -LiteralPath $scratch -Recurse -Force
    }

    Write-Output "Installed lodemap in $Folder"
    if ($env:PATH.Split([System.IO.Path]::PathSeparator) -notcontains $Folder) {
        Write-Output 'Add that folder to your PATH to run it.'
    }
}

[string]$release = if ($env:LODEMAP_DOWNLOAD_URL) { $env:LODEMAP_DOWNLOAD_URL } else { '@RELEASE_URL@' }
[string]$folder = if ($env:LODEMAP_INSTALL_DIR) { $env:LODEMAP_INSTALL_DIR } else { Join-Path $HOME '.local\bin' }
Install-Lodemap $release $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($folder)
