// A study's overview.
import { followPeople } from "../results/following.js";

followPeople();
