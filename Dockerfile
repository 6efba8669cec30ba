FROM eclipse-temurin:25-jdk AS build
WORKDIR /src
COPY . .
RUN ./mvnw -B -q -Dquick -Dmaven.test.skip -pl cli -am package

# This image has the fonts that charts need.
FROM eclipse-temurin:25-jre
COPY --from=build /src/cli/target/kneecap.jar /opt/kneecap/
COPY --from=build /src/cli/target/lib /opt/kneecap/lib
WORKDIR /results
# As in the launchers, KNEECAP_JAVA_OPTS adds JVM options, and the JVM's log stays off standard output.
ENTRYPOINT ["sh", "-c", "exec java -Xlog:disable --sun-misc-unsafe-memory-access=allow $KNEECAP_JAVA_OPTS -jar /opt/kneecap/kneecap.jar \"$@\"", "kneecap"]
