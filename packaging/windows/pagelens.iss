; The Windows installer, for Inno Setup 6. packaging/build.py defines Version and App (the folder).

[Setup]
AppId=app.pagelens.Pagelens
AppName=Pagelens
AppVersion={#Version}
LicenseFile=..\..\LICENSE
; For this user alone, unless they choose otherwise.
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
DefaultDirName={autopf}\Pagelens
DisableProgramGroupPage=yes
UninstallDisplayIcon={app}\pagelens.exe
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0.17763
ChangesAssociations=yes
Compression=lzma2/fast
SolidCompression=yes
WizardStyle=modern

[Tasks]
Name: desktopicon; Description: "{cm:CreateDesktopIcon}"; Flags: unchecked

[InstallDelete]
; Libraries left by another version or variant would be loaded beside the new ones.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#App}\*"; DestDir: "{app}"; Flags: ignoreversion recursesubdirs

[Icons]
Name: "{autoprograms}\Pagelens"; Filename: "{app}\pagelens.exe"
Name: "{autodesktop}\Pagelens"; Filename: "{app}\pagelens.exe"; Tasks: desktopicon

[Registry]
; Offered under "Open with". The default for .pdf is not touched.
Root: HKA; Subkey: "Software\Classes\.pdf\OpenWithProgids"; ValueType: string; ValueName: "Pagelens.pdf"; ValueData: ""; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\Pagelens.pdf"; ValueType: string; ValueData: "PDF document"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Pagelens.pdf\Application"; ValueType: string; ValueName: "ApplicationName"; ValueData: "Pagelens"
Root: HKA; Subkey: "Software\Classes\Pagelens.pdf\DefaultIcon"; ValueType: string; ValueData: "{app}\pagelens.exe,0"
Root: HKA; Subkey: "Software\Classes\Pagelens.pdf\shell\open\command"; ValueType: string; ValueData: """{app}\pagelens.exe"" ""%1"""

[Run]
Filename: "{app}\pagelens.exe"; Description: "{cm:LaunchProgram,Pagelens}"; Flags: nowait postinstall skipifsilent
