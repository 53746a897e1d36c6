/** `hosts` is `WEBHOOK_HOSTS`: each is `host`, for any port, or `host:port`. */
export function isAllowed(url: URL, hosts: string[]): boolean {
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  return hosts.includes(url.hostname) || hosts.includes(`${url.hostname}:${port}`);
}

export function whyRefused(url: URL): string {
  return `The host ${url.host} is not named in the setting WEBHOOK_HOSTS.`;
}
