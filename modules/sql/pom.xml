<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.freshet</groupId>
    <artifactId>freshet</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>freshet-sql</artifactId>
  <description>The views file, the planner, expressions and explain.</description>

  <dependencies>
    <dependency>
      <groupId>io.freshet</groupId>
      <artifactId>freshet-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.calcite</groupId>
      <artifactId>calcite-babel</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.re2j</groupId>
      <artifactId>re2j</artifactId>
    </dependency>
    <dependency>
      <groupId>com.ibm.icu</groupId>
      <artifactId>icu4j</artifactId>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
    </dependency>
    <dependency>
      <groupId>io.freshet</groupId>
      <artifactId>freshet-postgres</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.freshet</groupId>
      <artifactId>freshet-testing</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.freshet</groupId>
      <artifactId>freshet-mysql</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
