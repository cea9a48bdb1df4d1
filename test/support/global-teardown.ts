export default async function globalTeardown() {
  const { directory, mysql, redis } = globalThis.sharedServers;
  await Promise.all([mysql.kill(), redis.kill()]);
  await directory.remove();
}
