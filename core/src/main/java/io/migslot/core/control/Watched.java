package io.migslot.core.control;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The objects of one kind, kept current by a watch and by this process's own writes. */
public final class Watched<T extends HasMetadata> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Watched.class);

  private final SharedIndexInformer<T> informer;
  private final Map<String, T> written = new ConcurrentHashMap<>();
  private final Set<String> deleted = ConcurrentHashMap.newKeySet();
  private final Consumer<T> onChange;
  private volatile boolean closed;

  /** The callback gets each object that is added, changed or deleted, and should only mark work. */
  public Watched(Informable<T> source, Consumer<T> onChange) {
    this.informer = source.runnableInformer(0);
    this.onChange = onChange;
  }

  /** Returns once the first list is in: a half-filled cache makes occupied slices look free. */
  public void start() {
    informer.addEventHandler(
        new ResourceEventHandler<T>() {
          @Override
          public void onAdd(T object) {
            onChange.accept(object);
          }

          @Override
          public void onUpdate(T before, T object) {
            onChange.accept(object);
          }

          @Override
          public void onDelete(T object, boolean missed) {
            written.remove(object.getMetadata().getUid());
            deleted.remove(object.getMetadata().getUid());
            onChange.accept(object);
          }
        });
    informer.exceptionHandler((started, _) -> started);
    informer.run();
    var _ =
        informer
            .stopped()
            .whenComplete(
                (_, error) -> {
                  if (closed) return;
                  LOG.error("the watch on {} ended", informer.getApiTypeClass(), error);
                  Runtime.getRuntime().halt(1);
                });
  }

  public List<T> list() {
    return informer.getStore().list().stream().filter(this::exists).map(this::newest).toList();
  }

  public Optional<T> get(String name) {
    return Optional.ofNullable(informer.getStore().getByKey(name))
        .filter(this::exists)
        .map(this::newest);
  }

  public Optional<T> get(String namespace, String name) {
    return get(namespace + "/" + name);
  }

  /** Shows the reply to an update until the watch has caught up with it. */
  public T wrote(T object) {
    written.merge(object.getMetadata().getUid(), object, Watched::later);
    onChange.accept(object);
    return object;
  }

  /** Hides an object that this process has deleted until the watch has caught up with that. */
  public void deleted(T object) {
    var uid = object.getMetadata().getUid();
    deleted.add(uid);
    var watched = informer.getStore().get(object);
    if (watched == null || !watched.getMetadata().getUid().equals(uid)) deleted.remove(uid);
    onChange.accept(object);
  }

  private boolean exists(T watched) {
    return deleted.isEmpty() || !deleted.contains(watched.getMetadata().getUid());
  }

  private T newest(T watched) {
    var mine = written.get(watched.getMetadata().getUid());
    return mine == null ? watched : later(mine, watched);
  }

  private static <T extends HasMetadata> T later(T one, T other) {
    return version(one) > version(other) ? one : other;
  }

  private static long version(HasMetadata object) {
    return Long.parseLong(object.getMetadata().getResourceVersion());
  }

  @Override
  public void close() {
    closed = true;
    informer.close();
  }
}
