package io.migslot.e2e.fabric;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * A stateful Liqid Director on loopback: the GPUs, groups and machines of REST API v2. What a real
 * Director is not known to do is a switch, whose first value is the default. Every error code,
 * status and text is invented. Thread-safe.
 */
public final class SimLiqid implements SimFabric {
  /** How a refusal is delivered. */
  public enum Errors {
    STATUS_WITH_ENVELOPE,
    OK_WITH_CODE,
    NOT_JSON
  }

  /** How a commit of either kind ends. A failed one changes nothing and leaves the edit open. */
  public enum Commit {
    IMMEDIATE,
    ACCEPTED_THEN_SUCCESS,
    ACCEPTED_THEN_FAILURE,
    ACCEPTED_THEN_404
  }

  /** What a GPU's {@code serial_num} holds. */
  public enum Serials {
    REAL,
    NOT_APPLICABLE,
    NULL
  }

  /** The writes of a machine edit, whether it attaches or detaches, and those of a pool edit. */
  public enum Step {
    OPEN,
    STAGE,
    COMMIT,
    CANCEL,
    POOL_OPEN,
    POOL_STAGE,
    POOL_COMMIT,
    POOL_CANCEL
  }

  /** Relative to a write taking effect. */
  public enum When {
    BEFORE,
    AFTER
  }

  private final HttpServer server;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final Switches switches = new Switches();
  private final Accounts accounts = new Accounts();
  private final Topology topology;
  private final DirectorApi api;

  private SimLiqid(HttpServer server, Hosts hosts) {
    this.server = server;
    this.topology = new Topology(hosts, switches);
    this.api = new DirectorApi(url(), topology, switches, accounts);
    server.createContext("/", api);
    server.setExecutor(threads);
    server.start();
  }

  /** Port 0 takes any free one. */
  public static SimLiqid start(int port, Hosts hosts) {
    try {
      return new SimLiqid(HttpServer.create(loopback(port), 0), hosts);
    } catch (IOException e) {
      throw new UncheckedIOException("start the simulated Director on port " + port + ": " + e, e);
    }
  }

  /** Serves only HTTPS, with the {@code SSLContext} in the configurator. */
  public static SimLiqid start(int port, Hosts hosts, HttpsConfigurator tls) {
    try {
      var server = HttpsServer.create(loopback(port), 0);
      server.setHttpsConfigurator(tls);
      return new SimLiqid(server, hosts);
    } catch (IOException e) {
      throw new UncheckedIOException("start the simulated Director on port " + port + ": " + e, e);
    }
  }

  private static InetSocketAddress loopback(int port) {
    return new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port);
  }

  /** Scheme, host and port. */
  @Override
  public URI url() {
    var scheme = server instanceof HttpsServer ? "https" : "http";
    return URI.create(scheme + "://127.0.0.1:" + server.getAddress().getPort());
  }

  /** Adds a machine to the group that holds the spares. */
  @Override
  public void addMachine(String name) {
    topology.addMachine(name, Topology.MAIN_GROUP);
  }

  /** Adds a machine that can reach no spare. */
  public void addMachineInOtherGroup(String name) {
    topology.addMachine(name, Topology.OTHER_GROUP);
  }

  /** Adds a GPU to the group's free pool, and returns its {@code dev_id} as bare lower-case hex. */
  @Override
  public String addSpare(Card card) {
    return Long.toHexString(topology.addGpu(card, new Topology.Place.Free(Topology.MAIN_GROUP)));
  }

  /** Like {@link #addSpare}, but the GPU is in no group. */
  public String addToSystemPool(Card card) {
    return Long.toHexString(topology.addGpu(card, new Topology.Place.SystemPool()));
  }

  /**
   * Removes every card and edit, drops held requests, resets the switches and empties the log and
   * the counts. Machines, the password and API keys stay.
   */
  @Override
  public void clear() {
    switches.reset();
    topology.clear();
    api.clear();
  }

  @Override
  public void requireBasic(String user, String password) {
    accounts.requireBasic(user, password);
  }

  /** Admits every request, as at the start. */
  public void requireNothing() {
    accounts.requireNothing();
  }

  /** Makes an API key as an administrator would. It outlives a change of the password. */
  public String createKey(String label) {
    return accounts.createKey(label);
  }

  public List<String> keyLabels() {
    return accounts.labels();
  }

  public void revokeKeys() {
    accounts.revokeKeys();
  }

  /** Revokes every API key once the next such write has been carried out. */
  public void revokeKeysAfter(Step step) {
    switches.revokeKeysAfter(step);
  }

  /**
   * One line per authenticated write to the fabric, such as {@code POST relate/gpu gpu0 gpu-a: ok}.
   */
  @Override
  public List<String> log() {
    return api.log();
  }

  /** How many times a commit has connected a GPU to a machine. */
  @Override
  public int attaches() {
    return topology.attaches();
  }

  /** How many times a commit has disconnected a GPU from a machine. */
  public int detaches() {
    return topology.detaches();
  }

  public boolean inSystemPool(String id) {
    return topology.place(id) instanceof Topology.Place.SystemPool;
  }

  /** Whether any edit is open, an administrator's included. */
  public boolean editOpen() {
    return topology.editOpen();
  }

  public void errors(Errors errors) {
    switches.errors = errors;
  }

  public void commit(Commit commit) {
    switches.commit = commit;
  }

  /**
   * The next commit of either kind runs until the gate is released, or fails when it is dropped.
   * Meanwhile its edit stays open and refuses every call, and its reply or its command waits.
   */
  public Gate slowCommit() {
    return switches.slowCommit();
  }

  /** Whether every write of an edit answers 202. A refusal then ends in {@code FAILURE}. */
  public void everyWriteAccepted(boolean every) {
    switches.everyWriteAccepted = every;
  }

  public void serials(Serials serials) {
    switches.serials = serials;
  }

  /** Whether {@code predevice} for a group leaves out the GPUs that are on its machines. */
  public void groupListsFreeOnly(boolean freeOnly) {
    switches.groupListsFreeOnly = freeOnly;
  }

  /** Whether reads show staged changes before their commit. */
  public void stagedVisible(boolean visible) {
    switches.stagedVisible = visible;
  }

  /** While down, every connection is closed with no reply and no effect. */
  @Override
  public void down(boolean down) {
    switches.down = down;
  }

  /** The next such write is carried out, and its connection is closed with no reply. */
  public void loseReplyAfter(Step step) {
    switches.loseReplyAfter(step);
  }

  /** Holds the next such write. Later ones pass. */
  public Gate hold(Step step, When when) {
    return switches.hold(step, when);
  }

  /** Opens an edit that never expires. As on a Director, any client could close it. */
  public void openAdministratorEdit(String machine) {
    topology.openAsAdministrator(machine);
  }

  /** The same for the pool of the group that holds the spares. */
  public void openAdministratorPoolEdit() {
    topology.openPoolAsAdministrator();
  }

  /** Of either kind. */
  public void closeAdministratorEdit() {
    topology.closeAsAdministrator();
  }

  /**
   * Moves a GPU from wherever it is, and tells the hosts. The log and the counts leave it out.
   * Throws while a machine edit is open.
   */
  public void attachAsAdministrator(String id, String machine) {
    topology.attachAsAdministrator(id, machine);
  }

  /** Likewise, from its machine to the group's free pool. */
  public void detachAsAdministrator(String id) {
    topology.detachAsAdministrator(id);
  }

  /** Whether a client has cancelled, committed or staged in an administrator's edit. */
  public boolean administratorEditCancelled() {
    return topology.administratorOverruled();
  }

  @Override
  public void close() {
    switches.reset();
    server.stop(0);
    threads.shutdownNow();
  }
}
