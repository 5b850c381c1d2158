<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of other libraries would be forced on whoever imports it. -->
  <groupId>io.skipcast</groupId>
  <artifactId>bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>

  <description>One version for all of Skipcast's libraries</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.skipcast</groupId>
        <artifactId>wire</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.skipcast</groupId>
        <artifactId>skipgraph</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.skipcast</groupId>
        <artifactId>election</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.skipcast</groupId>
        <artifactId>placement</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.skipcast</groupId>
        <artifactId>broker-node</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.skipcast</groupId>
        <artifactId>broker-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.skipcast</groupId>
        <artifactId>kafka-bridge</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.skipcast</groupId>
        <artifactId>schema-registry</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.skipcast</groupId>
        <artifactId>client</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.skipcast</groupId>
        <artifactId>server</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.skipcast</groupId>
        <artifactId>spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.2.0</version>
      </plugin>
      <plugin>
        <!-- "mvn spotless:apply" looks for it in every module. -->
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
