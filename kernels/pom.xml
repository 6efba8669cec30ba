<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.kneecap</groupId>
    <artifactId>kneecap</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>kneecap-kernels</artifactId>
  <description>Decode kernels on the Vector API.</description>

  <properties>
    <added.modules>jdk.incubator.vector</added.modules>
  </properties>

  <build>
    <plugins>
      <!-- A JVM has one vector width, so each gets its own. One that the processor lacks runs as plain Java. -->
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <reportNameSuffix>128</reportNameSuffix>
              <systemPropertyVariables>
                <kneecap.vectorBits>128</kneecap.vectorBits>
              </systemPropertyVariables>
            </configuration>
          </execution>
          <execution>
            <id>vectors-256</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <reportNameSuffix>256</reportNameSuffix>
              <systemPropertyVariables>
                <kneecap.vectorBits>256</kneecap.vectorBits>
              </systemPropertyVariables>
            </configuration>
          </execution>
          <execution>
            <id>vectors-512</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <reportNameSuffix>512</reportNameSuffix>
              <systemPropertyVariables>
                <kneecap.vectorBits>512</kneecap.vectorBits>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
