<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.offload4j</groupId>
    <artifactId>offload4j-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>offload4j-benchmarks</artifactId>
  <name>Offload4j benchmarks</name>

  <dependencies>
    <dependency>
      <groupId>org.offload4j</groupId>
      <artifactId>offload4j-launcher</artifactId>
    </dependency>
  </dependencies>
</project>
