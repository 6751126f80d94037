<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.migslot</groupId>
    <artifactId>migslot</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>migslot-e2e</artifactId>
  <description>The local cluster, the simulated driver and fabric, and the scenarios</description>

  <dependencies>
    <dependency>
      <groupId>io.migslot</groupId>
      <artifactId>migslot-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.migslot</groupId>
      <artifactId>migslot-certs</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-client</artifactId>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-httpclient-jdk</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.migslot</groupId>
      <artifactId>migslot-placement</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.migslot</groupId>
      <artifactId>migslot-node-executor</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
