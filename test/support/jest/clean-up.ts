// What a test starts ends with the test; what `beforeAll` starts ends with the file.
import { cleanUp, pendingCleanups } from '../cleanup.js';

let startedBeforeTest = 0;

beforeEach(() => {
  startedBeforeTest = pendingCleanups();
});
afterEach(() => cleanUp(startedBeforeTest));
afterAll(() => cleanUp());
