@echo off
rem Runs Kneecap on the JDK 25 that JAVA_HOME names, or else on the PATH. KNEECAP_JAVA_OPTS adds JVM options.
setlocal EnableExtensions DisableDelayedExpansion
rem A JDK before 25 refuses these options.
set "PROBE=--sun-misc-unsafe-memory-access=allow -XX:+UseCompactObjectHeaders --version"

if not defined JAVA_HOME goto onpath
set "JAVA=%JAVA_HOME:"=%\bin\java.exe"
"%JAVA%" %PROBE% >nul 2>&1
if "%errorlevel%"=="0" goto run

:onpath
set "JAVA=java.exe"
"%JAVA%" %PROBE% >nul 2>&1
if "%errorlevel%"=="0" goto run
echo kneecap: no JDK 25 or later was found. Install one from https://adoptium.net, or set JAVA_HOME. 1>&2
exit /b 1

:run
rem The JVM would print its own warnings to standard output, in the middle of --json.
"%JAVA%" -Xlog:disable -XX:+DisplayVMOutputToStderr --sun-misc-unsafe-memory-access=allow %KNEECAP_JAVA_OPTS% -jar "%~dp0..\kneecap.jar" %*
exit /b %errorlevel%
