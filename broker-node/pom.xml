<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.skipcast</groupId>
    <artifactId>skipcast-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>broker-node</artifactId>
  <description>One broker's state machine, with no thread, socket, file or clock. It is internal to broker-core.</description>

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
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-api</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The simulator runs long enough for the optimising compiler to pay. -->
          <argLine>-XX:+UseSerialGC -Xmx2g</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
