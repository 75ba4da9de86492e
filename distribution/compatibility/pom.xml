<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.offload4j</groupId>
    <artifactId>offload4j-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>offload4j-compatibility</artifactId>
  <name>Offload4j compatibility check</name>

  <properties>
    <offload4j.unpublished>true</offload4j.unpublished>
  </properties>

  <dependencies>
    <!-- The bundles that it checks, so that they are built with it. -->
    <dependency>
      <groupId>org.offload4j</groupId>
      <artifactId>offload4j-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.offload4j</groupId>
      <artifactId>offload4j-ops</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.offload4j</groupId>
      <artifactId>offload4j-openmp</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>biz.aQute.bnd</groupId>
      <artifactId>biz.aQute.bndlib</artifactId>
      <version>${bnd.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>class-path</id>
            <phase>package</phase>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
