<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.kneecap</groupId>
    <artifactId>kneecap</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>kneecap-reports</artifactId>
  <description>Output for people: console text and charts.</description>

  <dependencies>
    <dependency>
      <groupId>dev.kneecap</groupId>
      <artifactId>kneecap-analysis</artifactId>
    </dependency>
    <dependency>
      <groupId>org.knowm.xchart</groupId>
      <artifactId>xchart</artifactId>
    </dependency>
    <dependency>
      <groupId>com.samskivert</groupId>
      <artifactId>jmustache</artifactId>
    </dependency>
  </dependencies>
</project>
