<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.migslot</groupId>
    <artifactId>migslot</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>migslot-certs</artifactId>
  <description>The webhook's certificate authority and serving certificate</description>

  <dependencies>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
      <version>1.87</version>
    </dependency>
  </dependencies>
</project>
