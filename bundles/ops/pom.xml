<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.offload4j</groupId>
    <artifactId>offload4j-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>offload4j-ops</artifactId>
  <name>Offload4j operations on buffers</name>

  <properties>
    <offload4j.kernels>org/offload4j/ops</offload4j.kernels>
    <offload4j.cpus>x86-64,x86-64-v3,x86-64-v4</offload4j.cpus>
  </properties>

  <dependencies>
    <!-- Only for building the kernels. -->
    <dependency>
      <groupId>org.offload4j</groupId>
      <artifactId>offload4j-runtime</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.offload4j</groupId>
      <artifactId>offload4j-api</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <groupId>biz.aQute.bnd</groupId>
        <artifactId>bnd-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
