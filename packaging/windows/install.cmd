@echo off
rem Opens .playground and .lesson files with ML Playground, for this user. The program stays in
rem this folder, so run this again after moving it.
set "program=%~dp0ML Playground.exe"
set "classes=HKCU\Software\Classes"
for %%s in (playground lesson) do (
    reg add "%classes%\.%%s" /ve /d MLPlayground.File /f >nul || exit /b 1
)
reg add "%classes%\MLPlayground.File" /ve /d "ML Playground file" /f >nul
reg add "%classes%\MLPlayground.File\DefaultIcon" /ve /d "%program%,0" /f >nul
reg add "%classes%\MLPlayground.File\shell\open\command" /ve /d "\"%program%\" \"%%1\"" /f >nul
echo ML Playground now opens .playground and .lesson files.
