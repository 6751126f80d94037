package io.migslot.e2e.cluster;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Writes the configuration files of one node's containerd, network and kubelet. */
record NodeConfig(Workspace workspace, int number) {
  private static final List<String> CNI_DIRECTORIES =
      List.of("/usr/lib/cni", "/usr/libexec/cni", "/opt/cni/bin");

  Path directory() {
    return workspace.directory("n" + number);
  }

  String address() {
    return "10.200.1." + number;
  }

  Path containerdSocket() {
    return directory().resolve("containerd.sock");
  }

  /** In version 2 of the format, which containerd 1.6 to 2.x all read. */
  Path containerd() {
    return write(
        "containerd.toml",
        """
        version = 2
        # The first would create /opt/containerd on the host. The others only probe in vain.
        disabled_plugins = [
          "io.containerd.internal.v1.opt",
          "io.containerd.snapshotter.v1.aufs",
          "io.containerd.snapshotter.v1.btrfs",
          "io.containerd.snapshotter.v1.devmapper",
          "io.containerd.snapshotter.v1.zfs",
        ]
        [grpc]
          address = "%s"
        [plugins."io.containerd.grpc.v1.cri"]
          sandbox_image = "%s"
          enable_cdi = true
          cdi_spec_dirs = ["/run/cdi"]
          restrict_oom_score_adj = true
          # Loading a profile would change the host.
          disable_apparmor = true
        [plugins."io.containerd.grpc.v1.cri".cni]
          bin_dir = "%s"
          conf_dir = "%s"
        """
            .formatted(containerdSocket(), Images.PAUSE, cniPlugins(), network().getParent()));
  }

  Path kubelet(Pki pki) {
    var serving = pki.serving("kubelet-" + number, address());
    return write(
        "kubelet.yaml",
        """
        apiVersion: kubelet.config.k8s.io/v1beta1
        kind: KubeletConfiguration
        address: %1$s
        healthzBindAddress: %1$s
        containerRuntimeEndpoint: unix://%2$s
        tlsCertFile: %3$s
        tlsPrivateKeyFile: %4$s
        authentication: {x509: {clientCAFile: %5$s}}
        kubeAPIQPS: 500
        kubeAPIBurst: 1000
        eventRecordQPS: 500
        eventBurst: 1000
        # Nothing answers there, but without an address every pod gets a warning event.
        clusterDNS: [10.96.0.10]
        # The rest keeps the kubelet from managing, or minding, the host.
        cgroupDriver: cgroupfs
        cgroupsPerQOS: false
        enforceNodeAllocatable: []
        failSwapOn: false
        makeIPTablesUtilChains: false
        oomScoreAdj: 0
        resolvConf: ""
        volumePluginDir: /var/lib/kubelet/volume-plugins
        evictionHard: {memory.available: "0%%"}
        imageGCHighThresholdPercent: 100
        """
            .formatted(
                address(),
                containerdSocket(),
                serving.certificate(),
                serving.key(),
                pki.authorityFile()));
  }

  private Path network() {
    return write(
        "cni/pods.conflist",
        """
        {
          "cniVersion": "1.0.0",
          "name": "pods",
          "plugins": [{
            "type": "bridge",
            "bridge": "pods%1$d",
            "isDefaultGateway": true,
            "ipam": {"type": "host-local", "ranges": [[{"subnet": "10.201.%1$d.0/24"}]]}
          }]
        }
        """
            .formatted(number));
  }

  private static String cniPlugins() {
    return CNI_DIRECTORIES.stream()
        .filter(directory -> Files.isExecutable(Path.of(directory, "bridge")))
        .findFirst()
        .orElseThrow(
            () ->
                new ClusterException(
                    "no CNI plugins in " + CNI_DIRECTORIES + "; ./dev up installs them"));
  }

  private Path write(String name, String text) {
    return workspace.write(directory().resolve(name).toString(), text);
  }
}
