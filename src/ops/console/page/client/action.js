import { useRef, useState } from 'preact/hooks';

/** Work that the viewer starts, such as a write. While it runs, a second start is ignored. */
export function useAction(work) {
  const isRunning = useRef(false);
  const [state, setState] = useState({});

  async function run(...values) {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    try {
      setState({ result: await work(...values) });
    } catch (error) {
      setState({ error });
    } finally {
      isRunning.current = false;
    }
  }

  return { ...state, run };
}
