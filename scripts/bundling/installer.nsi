; The Windows installer. It installs for one user, and so needs no administrator.
Unicode true
Name "bpe-viz"
OutFile "${OUTPUT}"
Icon "${ICON}"
RequestExecutionLevel user
InstallDir "$LOCALAPPDATA\Programs\bpe-viz"
SetCompressor zlib

!define PROGRAM "$INSTDIR\bpe-viz-gui.exe"
!define CLASSES "Software\Classes"
!define UNINSTALL "Software\Microsoft\Windows\CurrentVersion\Uninstall\bpe-viz"

; There is no page to choose a folder, since an upgrade empties a part of it.
Page instfiles
UninstPage uninstConfirm
UninstPage instfiles

Section
    RMDir /r "$INSTDIR\_internal"
    SetOutPath "$INSTDIR"
    File /r "${APP}\*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    CreateShortCut "$SMPROGRAMS\bpe-viz.lnk" "${PROGRAM}"
    WriteRegStr HKCU "${CLASSES}\.bpeviz" "" "bpe-viz.project"
    WriteRegStr HKCU "${CLASSES}\bpe-viz.project" "" "bpe-viz project"
    WriteRegStr HKCU "${CLASSES}\bpe-viz.project\DefaultIcon" "" "${PROGRAM},0"
    WriteRegStr HKCU "${CLASSES}\bpe-viz.project\shell\open\command" "" '"${PROGRAM}" "%1"'
    WriteRegStr HKCU "${UNINSTALL}" "DisplayName" "bpe-viz"
    WriteRegStr HKCU "${UNINSTALL}" "DisplayVersion" "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL}" "DisplayIcon" "${PROGRAM}"
    WriteRegStr HKCU "${UNINSTALL}" "UninstallString" '"$INSTDIR\uninstall.exe"'
SectionEnd

Section Uninstall
    RMDir /r "$INSTDIR\_internal"
    Delete "$INSTDIR\bpe-viz.exe"
    Delete "${PROGRAM}"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\bpe-viz.lnk"
    DeleteRegKey HKCU "${CLASSES}\.bpeviz"
    DeleteRegKey HKCU "${CLASSES}\bpe-viz.project"
    DeleteRegKey HKCU "${UNINSTALL}"
SectionEnd
