package io.migslot.placement;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.micrometer.core.instrument.MeterRegistry;
import io.migslot.core.control.Loop;
import io.migslot.core.control.Signal;
import io.migslot.placement.extender.Binder;
import io.migslot.placement.extender.NodeFilter;
import io.migslot.placement.extender.Retrier;
import io.migslot.placement.fabric.Attachments;
import io.migslot.placement.fabric.Stock;
import io.migslot.placement.ledger.Ledger;
import io.migslot.placement.ledger.Releaser;
import io.migslot.placement.report.CapacityGauges;
import io.migslot.placement.report.PodEvents;
import io.migslot.placement.report.Reporter;
import io.migslot.placement.state.ClusterState;
import io.migslot.placement.state.Placer;
import java.time.InstantSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;

/** Wires placement. The extender listens only once the watches have their first lists. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableConfigurationProperties(PlacementSettings.class)
public final class PlacementApplication {
  private final InstantSource clock = InstantSource.system();

  public static void main(String[] args) {
    SpringApplication.run(PlacementApplication.class, args);
  }

  @Bean
  KubernetesClient kubernetes() {
    return new KubernetesClientBuilder().build();
  }

  @Bean(initMethod = "start")
  ClusterState cluster(KubernetesClient client, PlacementSettings settings) {
    return new ClusterState(client, settings.namespace(), clock);
  }

  @Bean
  Placer placer(ClusterState cluster, Stock stock) {
    return new Placer(cluster, stock, clock);
  }

  @Bean
  Ledger ledger(KubernetesClient client, ClusterState cluster) {
    return new Ledger(client, cluster, clock);
  }

  @Bean
  PodEvents events(KubernetesClient client) {
    return new PodEvents(client, clock);
  }

  @Bean
  Reporter reporter(PodEvents events, MeterRegistry meters) {
    return new Reporter(events, meters, clock);
  }

  @Bean
  Retrier retrier(KubernetesClient client, ClusterState cluster, Placer placer, Reporter reporter) {
    return new Retrier(client, cluster, placer, reporter, clock);
  }

  @Bean
  NodeFilter nodeFilter(Placer placer, Retrier retrier, Reporter reporter) {
    return new NodeFilter(placer, retrier, reporter);
  }

  @Bean
  Binder binder(
      KubernetesClient client,
      ClusterState cluster,
      Placer placer,
      Ledger ledger,
      Attachments attachments,
      Reporter reporter,
      PlacementSettings settings) {
    return new Binder(
        new Binder.Parts(client, cluster, placer, ledger, attachments, reporter, clock),
        settings.bindTimeout());
  }

  @Bean
  Loop retryLoop(ClusterState cluster, Retrier retrier) {
    return Loop.start("retry", cluster.changes(), retrier::pass);
  }

  @Bean
  Loop releaseLoop(
      KubernetesClient client,
      ClusterState cluster,
      Ledger ledger,
      Binder binder,
      Reporter reporter) {
    var releaser = new Releaser(client, cluster, ledger, binder::binding, reporter, clock);
    return Loop.start("release", cluster.changes(), releaser::pass);
  }

  @Bean
  Loop capacityLoop(Placer placer, MeterRegistry meters) {
    return Loop.start("capacity", new Signal(), new CapacityGauges(placer, meters)::pass);
  }
}
