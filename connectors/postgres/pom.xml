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

  <artifactId>freshet-postgres</artifactId>
  <description>PostgreSQL as a source and as a target.</description>

  <dependencies>
    <dependency>
      <groupId>io.freshet</groupId>
      <artifactId>freshet-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
    </dependency>
    <dependency>
      <!-- The driver's classes carry these annotations, and javac warns if it cannot find them. -->
      <groupId>org.checkerframework</groupId>
      <artifactId>checker-qual</artifactId>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-api</artifactId>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-embedded</artifactId>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-connector-postgres</artifactId>
    </dependency>
    <dependency>
      <groupId>io.freshet</groupId>
      <artifactId>freshet-testing</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.freshet</groupId>
      <artifactId>freshet-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>io.freshet</groupId>
      <artifactId>freshet-contract</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
