package io.migslot.executor;

import io.migslot.executor.driver.Driver;
import io.migslot.executor.nvml.NvmlDriver;
import java.nio.file.Path;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Wires what depends on how the host is set up. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(HostSettings.class)
final class HostConfiguration {
  @Bean
  Driver driver(HostSettings host, ExecutorSettings settings) {
    return new NvmlDriver(host.finder(), Path.of(settings.sysfs()));
  }
}
