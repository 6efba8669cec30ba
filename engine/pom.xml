<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.kneecap</groupId>
    <artifactId>kneecap</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>kneecap-engine</artifactId>
  <description>The library's front door: run specifications, and the jobs that join the other modules.</description>

  <dependencies>
    <dependency>
      <groupId>dev.kneecap</groupId>
      <artifactId>kneecap-analysis</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.kneecap</groupId>
      <artifactId>kneecap-sim</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.kneecap</groupId>
      <artifactId>kneecap-formats</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.kneecap</groupId>
      <artifactId>kneecap-reports</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.kneecap</groupId>
      <artifactId>kneecap-load</artifactId>
    </dependency>
  </dependencies>
</project>
