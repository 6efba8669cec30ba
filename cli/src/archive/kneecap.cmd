@echo off
rem Runs Kneecap on the JDK 25 that JAVA_HOME names, or else on the PATH. KNEECAP_JAVA_OPTS adds JVM options.
setlocal
set "JAVA=java"
if defined JAVA_HOME set "JAVA=%JAVA_HOME%\bin\java"
"%JAVA%" --sun-misc-unsafe-memory-access=allow -XX:+UseCompactObjectHeaders --version >nul 2>&1
if errorlevel 1 (
  echo kneecap: no JDK 25 or later was found. Install one from https://adoptium.net, or set JAVA_HOME. 1>&2
  exit /b 1
)
"%JAVA%" --sun-misc-unsafe-memory-access=allow %KNEECAP_JAVA_OPTS% -jar "%~dp0..\kneecap.jar" %*
exit /b %errorlevel%
