package io.migslot.certs;

import static java.util.stream.Collectors.joining;

import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;

/** The authorities that the API server trusts: one list for each webhook of the configuration. */
public record Bundles(List<List<X509Certificate>> each) {
  public Bundles {
    each = List.copyOf(each);
  }

  /** A damaged bundle reads as empty. */
  public static Bundles read(List<String> pems) {
    return new Bundles(pems.stream().map(Bundles::certificates).toList());
  }

  boolean trust(ServingPair pair) {
    return each.stream().allMatch(bundle -> bundle.contains(pair.authority()));
  }

  boolean trustOnly(ServingPair pair) {
    return each.stream().allMatch(List.of(pair.authority())::equals);
  }

  /** Keeps what is there, since another replica may still be serving from it. */
  String plus(ServingPair pair) {
    return Stream.concat(each.stream().flatMap(List::stream), Stream.of(pair.authority()))
        .distinct()
        .map(Pem::write)
        .collect(joining());
  }

  private static List<X509Certificate> certificates(String pem) {
    try {
      return Pem.certificates(pem);
    } catch (IllegalArgumentException e) {
      return List.of();
    }
  }
}
