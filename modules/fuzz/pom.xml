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

  <artifactId>freshet-fuzz</artifactId>
  <description>Fuzz targets for Freshet's own parsers and decoders.</description>

  <properties>
    <jar.skipIfEmpty>true</jar.skipIfEmpty>
    <!-- Replaying the inputs needs no instrumentation, which would take a minute. -->
    <fuzz.hooks>false</fuzz.hooks>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.freshet</groupId>
      <artifactId>freshet-app</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Jazzer's agent rules class sharing out, and Java would warn of that. -->
          <argLine>-Xmx1g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xshare:off</argLine>
          <forkCount>1</forkCount>
          <systemPropertyVariables>
            <jazzer.hooks>${fuzz.hooks}</jazzer.hooks>
            <jazzer.custom_hook_includes>io.freshet.**</jazzer.custom_hook_includes>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>fuzz</id>
      <activation>
        <property>
          <name>env.JAZZER_FUZZ</name>
        </property>
      </activation>
      <properties>
        <fuzz.hooks>true</fuzz.hooks>
      </properties>
    </profile>
  </profiles>
</project>
