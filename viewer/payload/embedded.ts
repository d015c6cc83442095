function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

/** The unzipped payload, from the data blocks that lib/output/html-report.js puts in the page. */
export async function readEmbedded(): Promise<Uint8Array> {
  const blocks = document.querySelectorAll('script[type="application/gzip"]');
  const zipped = new ReadableStream<BufferSource>({
    start(controller) {
      for (const block of blocks) {
        controller.enqueue(fromBase64(block.textContent));
        block.remove();
      }
      controller.close();
    },
  });
  return new Uint8Array(await new Response(zipped.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer());
}
